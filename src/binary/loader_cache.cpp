#include "cudacheck/binary/loader_cache.hpp"

#include "binary/record.hpp"

namespace cudacheck {
namespace {

using namespace binary;

constexpr std::string_view old_magic = "ld.so-1.7.0";
constexpr std::string_view new_magic = "glibc-ld.so.cache1.1";
constexpr std::size_t header_size = 48;
constexpr std::size_t entry_size = 24;

/// Before glibc 2.32 a table in the old format comes first.
std::size_t table_start(const Record& cache) {
    std::size_t start = 0;
    if (cache.bytes().starts_with(old_magic)) {
        start = (16 + (std::size_t{cache.u32(12)} * 12) + 7) / 8 * 8;
    }
    if (start > cache.size() || cache.bytes().compare(start, new_magic.size(), new_magic) != 0) {
        throw Malformed("it is not a loader cache of glibc");
    }
    return start;
}

bool is_for(std::uint32_t flags, CpuArch arch) {
    return (arch == CpuArch::X86_64 && flags == 0x0303) || (arch == CpuArch::Aarch64 && flags == 0x0a03);
}

} // namespace

Result<LoaderCache> LoaderCache::read(const ByteSource& source, CpuArch arch) {
    return guarded([&] {
        const Record bytes(source, 0, source.size(), "table");
        const std::size_t start = table_start(bytes);
        LoaderCache cache;
        for (std::size_t index = 0, count = bytes.u32(start + 20); index < count; ++index) {
            const std::size_t at = start + header_size + (index * entry_size);
            const bool for_some_processors_only = bytes.u64(at + 16) != 0;
            if (is_for(bytes.u32(at), arch) && !for_some_processors_only) {
                cache.entries.push_back({std::string(bytes.text(start + bytes.u32(at + 4))),
                                         std::string(bytes.text(start + bytes.u32(at + 8)))});
            }
        }
        return cache;
    });
}

std::optional<std::string> LoaderCache::find(std::string_view name) const {
    for (const Entry& entry : entries) {
        if (entry.name == name) {
            return entry.path;
        }
    }
    return std::nullopt;
}

} // namespace cudacheck
