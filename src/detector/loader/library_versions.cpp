#include "detector/loader/library_versions.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::optional<Version> version_in_name(const std::string& name) {
    auto version = Version::parse(after(name, ".so.").value_or(""));
    return version && version->size() >= 3 ? version : std::nullopt;
}

std::optional<Version> cudnn_constant(const BinaryFile& file, const LibraryTable& table, int major) {
    for (const std::string& symbol : table.cudnn_constants) {
        const auto number = file.elf ? file.elf->exported_number(symbol) : std::nullopt;
        const auto byte = [&](unsigned index) { return static_cast<int>((*number >> (8 * index)) & 0xffU); };
        // Anything but the file's own major version in the third byte means another encoding.
        if (number && byte(3) == 0 && byte(2) == major) {
            return Version{byte(2), byte(1), byte(0)};
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Version> library_version(BinaryFiles& files, const LibraryTable& table, const std::string& path) {
    const std::string& real = files.real_path(path);
    if (auto version = version_in_name(file_name(real))) {
        return version;
    }
    const NvidiaLibrary* library = table.by_file(file_name(path));
    if (library == nullptr || library->role != NvidiaLibrary::Role::Cudnn) {
        return std::nullopt;
    }
    const int major = LibraryName::parse(file_name(path))->number.value_or(0);
    if (auto version = cudnn_constant(files.get(path), table, major)) {
        return version;
    }
    const CudnnParts* parts = find_first(table.cudnn_parts, [&](const CudnnParts& row) { return row.major == major; });
    if (parts == nullptr) {
        return std::nullopt;
    }
    const std::string sibling = fmt::format("libcudnn_{}.so.{}", parts->required[0], major);
    return cudnn_constant(files.get(join_path(parent_path(real), sibling)), table, major);
}

} // namespace cudacheck
