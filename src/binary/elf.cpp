#include "cudacheck/binary/elf.hpp"

#include "binary/elf_layout.hpp"
#include "binary/record.hpp"

namespace cudacheck {
namespace {

using namespace binary;

constexpr std::uint64_t segment_header_size = 56;
constexpr std::uint64_t section_header_size = 64;
constexpr std::uint32_t loaded_segment = 1;
constexpr std::uint32_t dynamic_segment = 2;
constexpr std::uint32_t section_without_bytes = 8;
constexpr std::uint64_t no_default_folders = 0x800;

bool is_64_bit_little_endian(const Record& header) { return header.u8(4) == 2 && header.u8(5) == 1; }

} // namespace

std::optional<CpuArch> elf_arch(const ByteSource& source) {
    const Record header(source.read(0, elf::header_size));
    if (header.size() < elf::header_size || !header.bytes().starts_with(elf::magic)) {
        return std::nullopt;
    }
    switch (is_64_bit_little_endian(header) ? header.u16(18) : 0) {
    case elf::machine_x86_64:
        return CpuArch::X86_64;
    case elf::machine_aarch64:
        return CpuArch::Aarch64;
    default:
        return CpuArch::Other;
    }
}

Result<ElfFile> ElfFile::read(const ByteSource& source) {
    return guarded([&] {
        ElfFile file(source);
        file.read_segments();
        return file;
    });
}

void ElfFile::read_segments() {
    if (source_->read(0, elf::magic.size()) != elf::magic) {
        throw Malformed("it is not an ELF file");
    }
    const Record header(*source_, 0, elf::header_size, "ELF header");
    if (!is_64_bit_little_endian(header)) {
        throw Malformed("it is a 32-bit or big-endian ELF file, which CUDA does not support");
    }
    const Record headers(*source_, header.u64(32), header.u16(56) * segment_header_size, "program headers");
    std::optional<Segment> dynamic;
    for (std::size_t at = 0; at < headers.size(); at += segment_header_size) {
        const Segment segment{headers.u64(at + 16), headers.u64(at + 8), headers.u64(at + 32)};
        if (headers.u32(at) == loaded_segment && segment.size > 0) {
            require_range(*source_, segment.offset, segment.size, "segments");
            segments_.push_back(segment);
        } else if (headers.u32(at) == dynamic_segment) {
            dynamic = segment;
        }
    }
    if (dynamic && dynamic->size > 0) {
        read_dynamic(*dynamic);
    }
}

void ElfFile::read_dynamic(const Segment& segment) {
    const Record entries(*source_, segment.offset, segment.size, "dynamic section");
    std::vector<std::uint64_t> needed;
    for (std::size_t at = 0; at + 16 <= entries.size() && entries.u64(at) != 0; at += 16) {
        if (entries.u64(at) == elf::needed) {
            needed.push_back(entries.u64(at + 8));
        } else {
            dynamic_[entries.u64(at)] = entries.u64(at + 8);
        }
    }
    for (const std::uint64_t index : needed) {
        linkage_.needed.push_back(name_at(index));
    }
    const auto text = [&](std::uint64_t tag) -> std::optional<std::string> {
        const auto entry = dynamic_.find(tag);
        return entry == dynamic_.end() ? std::nullopt : std::optional(name_at(entry->second));
    };
    linkage_.soname = text(elf::soname).value_or("");
    linkage_.rpath = text(elf::rpath);
    linkage_.runpath = text(elf::runpath);
    linkage_.skips_system_folders = (dynamic_[elf::flags_1] & no_default_folders) != 0;
}

std::uint64_t ElfFile::offset_of(std::uint64_t address) const {
    for (const Segment& segment : segments_) {
        if (address >= segment.address && address - segment.address < segment.size) {
            return segment.offset + (address - segment.address);
        }
    }
    throw Malformed("it is damaged: an address lies outside its segments");
}

std::optional<std::uint64_t> ElfFile::table(std::uint64_t tag) const {
    const auto entry = dynamic_.find(tag);
    return entry == dynamic_.end() ? std::nullopt : std::optional(offset_of(entry->second));
}

std::string ElfFile::name_at(std::uint64_t index) const {
    const auto start = table(elf::strings);
    const auto size = dynamic_.find(elf::strings_size);
    if (!start || size == dynamic_.end() || index >= size->second) {
        throw Malformed("it is damaged: a name lies outside its table");
    }
    require_range(*source_, *start, size->second, "names");
    return read_name(*source_, *start + index, *start + size->second);
}

Result<std::vector<Section>> ElfFile::sections() const {
    return guarded([&] {
        std::vector<Section> sections;
        const Record header(*source_, 0, elf::header_size, "ELF header");
        const std::uint64_t start = header.u64(40);
        if (start == 0) {
            return sections;
        }
        // Counts that do not fit the header's fields are kept in the first section.
        const Record first(*source_, start, section_header_size, "section headers");
        const std::uint64_t count = header.u16(60) != 0 ? header.u16(60) : first.u32(32);
        const std::size_t names_index = header.u16(62) != 0xffff ? header.u16(62) : first.u32(40);
        const Record headers(*source_, start, count * section_header_size, "section headers");
        const std::size_t names_at = names_index * section_header_size;
        const Record names(*source_, headers.u64(names_at + 24), headers.u64(names_at + 32), "section names");
        for (std::size_t at = section_header_size; at < headers.size(); at += section_header_size) {
            if (headers.u32(at + 4) != section_without_bytes) {
                sections.push_back(
                    {std::string(names.text(headers.u32(at))), headers.u64(at + 24), headers.u64(at + 32)});
            }
        }
        return sections;
    });
}

} // namespace cudacheck
