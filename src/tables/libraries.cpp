#include "cudacheck/tables/libraries.hpp"

#include "cudacheck/core/lists.hpp"
#include "tables/fields/fields.hpp"

namespace cudacheck {
namespace {

std::optional<int> leading_number(std::string_view text) {
    const auto version = Version::parse_leading(text);
    return version ? std::optional(version->major()) : std::nullopt;
}

/// A stem, a wheel's part or a package: these end up in file names and in commands.
std::string plain_name(const JsonField& field) {
    const std::string& name = field.string();
    if (name.empty() || name[0] == '-' ||
        !all_of(name, [](char c) { return is_alphanumeric(c) || c == '_' || c == '-'; })) {
        field.fail("expected letters, digits, - and _");
    }
    return name;
}

std::string relative_path(const JsonField& field) {
    if (field.string().empty() || field.string()[0] == '/' || contains(field.string(), "..")) {
        field.fail("expected a path below a site folder");
    }
    return field.string();
}

NvidiaLibrary read_library(const JsonField& row) {
    NvidiaLibrary library{
        .stem = plain_name(row["stem"]),
        .role = row["role"].optional(&JsonField::named<NvidiaLibrary::Role>).value_or(NvidiaLibrary::Role::Toolkit),
        .wheel = row["wheel"].optional(plain_name).value_or(""),
        .symbols = row["symbols"].strings(),
        .number = row["number"].optional(plain_name).value_or(""),
        .numbered_as_cuda = row["numbered_as_cuda"].flag(),
        .computes = row["computes"].flag()};
    for (const auto& [cuda, number] : row["numbers"].members()) {
        const auto major = leading_number(cuda);
        if (!major) {
            number.fail("expected a CUDA major version as the key");
        }
        library.numbers[*major] = plain_name(number);
    }
    return library;
}

LoadingRecipe read_recipe(const JsonField& row, const LibraryTable& table) {
    using Fallback = LoadingRecipe::Fallback;
    const auto stem = [&](const JsonField& field) {
        if (table.by_stem(field.string()) == nullptr) {
            field.fail("expected the stem of one of the libraries");
        }
        return field.string();
    };
    return {.framework = row["framework"].string(),
            .os = row["os"].named<OsFamily>(),
            .versions = table_fields::constraint(row["versions"]),
            .first = row["first"].list(relative_path),
            .preloads = row["preloads"].list(stem),
            .preload_file = row["preloads_if"]["file"].optional(relative_path).value_or(""),
            .preload_mark = row["preloads_if"]["holds"].text(),
            .files = row["files"].list(relative_path),
            .opens = row["opens"].list(stem),
            .may_open = row["may_open"].list(stem),
            .fallback = row["fallback"].optional(&JsonField::named<Fallback>).value_or(Fallback::None),
            .on_request = row["on_request"].text(),
            .code = row["code"].optional(relative_path).value_or("")};
}

CudnnParts read_parts(const JsonField& row) {
    if (row["required"].items().empty()) {
        row["required"].fail("expected at least one part");
    }
    return {row["major"].small_integer(), row["required"].list(plain_name), row["others"].list(plain_name)};
}

} // namespace

std::optional<LibraryName> LibraryName::parse(std::string_view file) {
    if (file.starts_with("lib") && (file.ends_with(".so") || contains(file, ".so."))) {
        return LibraryName{std::string(before(file.substr(3), ".so")),
                           leading_number(after(file, ".so.").value_or(""))};
    }
    if (file.size() > 4 && iequals(file.substr(file.size() - 4), ".dll")) {
        const std::string_view base = file.substr(0, file.size() - 4);
        auto number = leading_number(after(base, "64_").value_or(""));
        // Some carry the minor version too: cudart64_110.dll, nvrtc64_120_0.dll.
        if (number && *number >= 100) {
            *number /= 10;
        }
        return LibraryName{std::string(before(base, "64_")), number};
    }
    return std::nullopt;
}

std::optional<std::string> NvidiaLibrary::soname(int cuda_major) const {
    // Before CUDA 12 such names could carry the minor version.
    constexpr int first_plain_major = 12;
    std::string tail = number;
    if (const auto listed = numbers.find(cuda_major); listed != numbers.end()) {
        tail = listed->second;
    } else if (numbered_as_cuda && cuda_major >= first_plain_major) {
        tail = std::to_string(cuda_major);
    }
    return tail.empty() ? std::nullopt : std::optional("lib" + stem + ".so." + tail);
}

std::optional<int> NvidiaLibrary::cuda_major(int file_number) const {
    if (numbered_as_cuda) {
        return file_number;
    }
    std::vector<int> majors;
    for (const auto& [major, tail] : numbers) {
        if (leading_number(tail) == file_number) {
            majors.push_back(major);
        }
    }
    // The oldest row's number may have served earlier versions too.
    return majors.size() == 1 && majors[0] != numbers.begin()->first ? std::optional(majors[0]) : std::nullopt;
}

LibraryTable LibraryTable::parse(const JsonField& root) {
    LibraryTable table{.libraries = root["libraries"].list(read_library),
                       .other_stems = root["other_stems"]["prefixes"].strings(),
                       .cudnn_parts = table_fields::ascending(root["cudnn_parts"], read_parts, &CudnnParts::major),
                       .cudnn_constants = root["cudnn_constants"]["symbols"].strings(),
                       .torch_symbols = root["torch_symbols"]["prefixes"].strings(),
                       .torch_libraries = root["torch_libraries"]["prefixes"].strings()};
    for (const JsonField& row : root["frameworks"].items()) {
        table.recipes.push_back(read_recipe(row, table));
    }
    for (const JsonField& row : root["extensions"].items()) {
        table.extensions.push_back(
            {plain_name(row["package"]), relative_path(row["file"]), row["chooses_kernels"].flag()});
    }
    for (const JsonField& row : root["companions"].items()) {
        table.companions.push_back({plain_name(row["package"]),
                                    row["needs_cuda_minor"].optional(&JsonField::constraint),
                                    row["stable_abi"].optional(&JsonField::constraint)});
    }
    return table;
}

const NvidiaLibrary* LibraryTable::by_stem(std::string_view stem) const {
    return find_first(libraries, [&](const NvidiaLibrary& row) { return iequals(row.stem, stem); });
}

const NvidiaLibrary* LibraryTable::by_file(std::string_view name) const {
    const auto parsed = LibraryName::parse(name);
    if (!parsed) {
        return nullptr;
    }
    const NvidiaLibrary* whole = by_stem(before(parsed->stem, "_"));
    return whole != nullptr && whole->role == NvidiaLibrary::Role::Cudnn ? whole : by_stem(parsed->stem);
}

const NvidiaLibrary* LibraryTable::by_symbol(std::string_view symbol) const {
    const NvidiaLibrary* best = nullptr;
    std::size_t longest = 0;
    for (const NvidiaLibrary& library : libraries) {
        for (const std::string& prefix : library.symbols) {
            if (prefix.size() > longest && symbol.starts_with(prefix)) {
                best = &library;
                longest = prefix.size();
            }
        }
    }
    return best;
}

bool LibraryTable::is_driver(std::string_view name) const {
    const NvidiaLibrary* library = by_file(name);
    return library != nullptr ? library->role == NvidiaLibrary::Role::Driver : iequals(name, "nvcuda.dll");
}

bool LibraryTable::is_nvidias(std::string_view name) const {
    const auto parsed = LibraryName::parse(name);
    if (!parsed) {
        return false;
    }
    // Wheels rename the copies that they bundle: libcublas-1a2b3c4d.so.12, libcudart.1a2b3c4d.so.13.
    return by_file(name) != nullptr || by_stem(before(before(parsed->stem, "-"), ".")) != nullptr ||
           starts_with_any(parsed->stem, other_stems);
}

const LoadingRecipe* LibraryTable::recipe(const InstalledFramework& framework, OsFamily os) const {
    return find_first(recipes, [&](const LoadingRecipe& row) {
        return row.framework == framework.framework.name() && row.os == os &&
               (row.versions.empty() || (framework.version && row.versions.allows(*framework.version)));
    });
}

std::optional<Version> LibraryTable::cuda_named_by(std::string_view name) const {
    const NvidiaLibrary* library = by_file(name);
    const auto number = library != nullptr ? LibraryName::parse(name)->number : std::nullopt;
    const auto major = number ? library->cuda_major(*number) : std::nullopt;
    return major ? std::optional(Version{*major}) : std::nullopt;
}

} // namespace cudacheck
