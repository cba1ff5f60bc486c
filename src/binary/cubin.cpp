#include "binary/cubin.hpp"

#include "binary/elf_layout.hpp"
#include "binary/record.hpp"
#include "cudacheck/binary/elf.hpp"

#include <algorithm>

namespace cudacheck::binary {
namespace {

constexpr std::uint8_t first_abi_with_notes = 8;
constexpr std::uint32_t old_exact_flag = 0x800;
constexpr std::size_t note_limit = 1024;

/// Up to CUDA 12 the ELF header says it all: its version is 124 for CUDA 12.4.
void read_old_header(const Record& header, Cubin& cubin) {
    const std::uint32_t flags = header.u32(48);
    cubin.target = {ComputeCapability::from_number(static_cast<int>(flags & 0xffU)),
                    (flags & old_exact_flag) != 0 ? GpuTarget::Reach::Exact : GpuTarget::Reach::Plain};
    if (const std::uint32_t release = header.u32(20); release >= 10 && release < 1000) {
        cubin.cuda = Version{static_cast<int>(release / 10), static_cast<int>(release % 10)};
    }
}

/// The note holds the tool's banner and its options, which alone tell the `f` suffix.
void read_tool_note(std::string_view note, Cubin& cubin) {
    if (const auto release = after(note, ", release ")) {
        cubin.cuda = Version::parse_leading(*release);
    }
    if (const auto options = after(note, "-arch ")) {
        const auto target = GpuTarget::parse(before(*options, " "));
        if (target && target->capability == cubin.target.capability) {
            cubin.target = *target;
        }
    }
}

} // namespace

Result<Cubin> read_cubin(const ByteSource& source) {
    const auto file = ElfFile::read(source);
    const auto sections = file ? file->sections() : file.error();
    if (!sections) {
        return sections.error();
    }
    return guarded([&] {
        const Record header(source, 0, elf::header_size, "ELF header");
        Cubin cubin;
        if (header.u8(8) < first_abi_with_notes) {
            read_old_header(header, cubin);
        } else {
            cubin.target.capability = ComputeCapability::from_number(header.u8(49));
        }
        for (const Section& section : *sections) {
            cubin.has_kernels = cubin.has_kernels || section.name.starts_with(".text.");
            if (section.name == ".note.nv.tkinfo") {
                const auto size = std::min<std::uint64_t>(section.size, note_limit);
                read_tool_note(Record(source, section.offset, size, "notes").bytes(), cubin);
            }
        }
        return cubin;
    });
}

} // namespace cudacheck::binary
