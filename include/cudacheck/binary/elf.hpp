#pragma once

#include "cudacheck/binary/section.hpp"
#include "cudacheck/core/bytes.hpp"
#include "cudacheck/core/result.hpp"
#include "cudacheck/model/system.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

/// What a file tells the loader. Search paths are as written, `$ORIGIN` and all.
struct ElfLinkage {
    std::string soname;
    std::vector<std::string> needed;
    std::optional<std::string> rpath;
    std::optional<std::string> runpath;
    /// Linked with `-z nodefaultlib`.
    bool skips_system_folders = false;
};

/// A version of its symbols that a file needs from one library.
struct NeededVersion {
    std::string library;
    std::string version;
};

/// The processor that an ELF file is for; `Other` for any 32-bit or big-endian one. Empty for what is no ELF file.
std::optional<CpuArch> elf_arch(const ByteSource& source);

/// A 64-bit little-endian ELF file, read only as far as it is asked. The source must outlive it.
/// An error's message follows the file's name and a colon.
class ElfFile {
public:
    static Result<ElfFile> read(const ByteSource& source);

    const ElfLinkage& linkage() const { return linkage_; }
    /// Those that have bytes in the file.
    Result<std::vector<Section>> sections() const;

    /// The symbols that it cannot be loaded without.
    Result<std::vector<std::string>> imports() const;
    Result<bool> exports(std::string_view symbol) const;
    /// The value of an exported constant of four bytes.
    std::optional<std::uint32_t> exported_number(std::string_view symbol) const;
    Result<std::vector<NeededVersion>> needed_versions() const;
    Result<std::vector<std::string>> defined_versions() const;

private:
    struct Segment {
        std::uint64_t address = 0;
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
    };
    struct Symbol {
        std::uint64_t address = 0;
        std::uint64_t size = 0;
    };

    explicit ElfFile(const ByteSource& source) : source_(&source) {}
    void read_segments();
    void read_dynamic(const Segment& segment);
    std::uint64_t offset_of(std::uint64_t address) const;
    /// The file offset of the table that a dynamic entry points to.
    std::optional<std::uint64_t> table(std::uint64_t tag) const;
    std::string name_at(std::uint64_t index) const;
    std::optional<Symbol> symbol_if_named(std::uint64_t index, std::string_view name) const;
    std::optional<Symbol> find_symbol(std::string_view name) const;
    std::optional<Symbol> find_by_gnu_hash(std::uint64_t start, std::string_view name) const;
    std::optional<Symbol> find_by_classic_hash(std::uint64_t start, std::string_view name) const;

    const ByteSource* source_;
    std::vector<Segment> segments_;
    std::map<std::uint64_t, std::uint64_t> dynamic_;
    ElfLinkage linkage_;
};

} // namespace cudacheck
