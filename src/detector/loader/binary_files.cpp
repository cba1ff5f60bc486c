#include "detector/loader/binary_files.hpp"

#include "cudacheck/binary/gpu_code.hpp"
#include "cudacheck/binary/pe.hpp"

#include <chrono>

namespace cudacheck {
namespace {

double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class BytesWithDeadline final : public ByteSource {
public:
    BytesWithDeadline(std::unique_ptr<ByteSource> bytes, const BinaryFiles& owner)
        : bytes_(std::move(bytes)), owner_(owner) {}
    std::uint64_t size() const override { return bytes_->size(); }
    std::string read(std::uint64_t offset, std::size_t count) const override {
        return owner_.out_of_time() ? std::string() : bytes_->read(offset, count);
    }

private:
    std::unique_ptr<ByteSource> bytes_;
    const BinaryFiles& owner_;
};

void mark_damaged(BinaryFile& file, const Error& error) {
    file.state = BinaryFile::State::Damaged;
    file.damage = file.bytes->size() == 0 ? "it is empty" : error.message;
}

void read_dll(BinaryFile& file) {
    const auto dll = PeFile::read(*file.bytes);
    if (!dll) {
        mark_damaged(file, dll.error());
    } else if (dll->is_64_bit) {
        file.state = BinaryFile::State::Loadable;
        file.needed = dll->needed;
    }
}

void read_shared_object(BinaryFile& file, CpuArch arch) {
    if (elf_arch(*file.bytes).value_or(arch) != arch) {
        return;
    }
    auto elf = ElfFile::read(*file.bytes);
    if (!elf) {
        mark_damaged(file, elf.error());
        return;
    }
    file.state = BinaryFile::State::Loadable;
    file.needed = elf->linkage().needed;
    file.elf = std::move(*elf);
}

} // namespace

BinaryFiles::BinaryFiles(const Host& host, double seconds) : host_(host), deadline_(seconds_now() + seconds) {}

bool BinaryFiles::out_of_time() const { return seconds_now() >= deadline_; }

BinaryFile BinaryFiles::read(const std::string& path) const {
    BinaryFile file;
    if (out_of_time()) {
        return file;
    }
    if (auto bytes = host_.open(path)) {
        file.bytes = std::make_unique<BytesWithDeadline>(std::move(*bytes), *this);
        if (host_.is_windows()) {
            read_dll(file);
        } else {
            read_shared_object(file, host_.identity().arch);
        }
    }
    return file;
}

const BinaryFile& BinaryFiles::get(const std::string& path) {
    const auto known = files_.find(path);
    return known != files_.end() ? known->second : files_.emplace(path, read(path)).first->second;
}

const std::string& BinaryFiles::real_path(const std::string& path) {
    const auto known = real_paths_.find(path);
    return known != real_paths_.end() ? known->second
                                      : real_paths_.emplace(path, host_.resolve(path).value_or(path)).first->second;
}

std::optional<GpuBinary> BinaryFiles::gpu_code(const std::string& path) {
    const BinaryFile& file = get(path);
    if (file.state != BinaryFile::State::Loadable) {
        return std::nullopt;
    }
    auto binary = read_gpu_binary(*file.bytes);
    return binary && !binary->groups.empty() ? std::optional(std::move(*binary)) : std::nullopt;
}

const LoaderCache& BinaryFiles::loader_cache() {
    if (!cache_) {
        const auto bytes = host_.open(std::string(LoaderCache::path));
        cache_ = bytes ? LoaderCache::read(**bytes, host_.identity().arch).value_or({}) : LoaderCache();
    }
    return *cache_;
}

} // namespace cudacheck
