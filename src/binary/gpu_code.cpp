#include "cudacheck/binary/gpu_code.hpp"

#include "binary/cubin.hpp"
#include "binary/elf_layout.hpp"
#include "binary/fatbin.hpp"
#include "binary/record.hpp"
#include "cudacheck/binary/elf.hpp"
#include "cudacheck/binary/pe.hpp"

namespace cudacheck {
namespace {

using namespace binary;

template <typename T>
T require(Result<T> result) {
    if (!result) {
        throw Malformed(result.error().message);
    }
    return std::move(*result);
}

bool add_sections(const ByteSource& source, const std::vector<Section>& sections, std::string_view name,
                  GpuBinary& binary) {
    bool found = false;
    for (const Section& section : sections) {
        if (section.name == name) {
            add_fatbins(Slice(source, section.offset, section.size), binary);
            found = true;
        }
    }
    return found;
}

void read_elf(const ByteSource& source, GpuBinary& binary) {
    const ElfFile file = require(ElfFile::read(source));
    binary.soname = file.linkage().soname;
    binary.needed = file.linkage().needed;
    const std::vector<Section> sections = require(file.sections());
    // Relocatable code runs only once it is linked, so it counts only in a file that has no other.
    if (!add_sections(source, sections, ".nv_fatbin", binary)) {
        add_sections(source, sections, "__nv_relfatbin", binary);
    }
}

void read_pe(const ByteSource& source, GpuBinary& binary) {
    const PeFile file = require(PeFile::read(source));
    binary.needed = file.needed;
    binary.needed.insert(binary.needed.end(), file.delayed.begin(), file.delayed.end());
    add_sections(source, file.sections, ".nv_fatb", binary);
}

void read_lone_cubin(const ByteSource& source, GpuBinary& binary) {
    const Cubin cubin = require(read_cubin(source));
    binary.code.sass = {cubin.target};
    binary.groups = {{binary.code, 1}};
    binary.cuda = cubin.cuda;
}

} // namespace

std::optional<GpuBinary::Format> binary_format(const ByteSource& source) {
    const Record start(source.read(0, 20));
    if (start.bytes().starts_with(elf::magic)) {
        const bool is_cubin = start.size() == 20 && start.u16(18) == elf::machine_cuda;
        return is_cubin ? GpuBinary::Format::Cubin : GpuBinary::Format::Elf;
    }
    if (start.bytes().starts_with(fatbin_magic)) {
        return GpuBinary::Format::Fatbin;
    }
    if (start.bytes().starts_with("MZ")) {
        return GpuBinary::Format::Pe;
    }
    return std::nullopt;
}

Result<GpuBinary> read_gpu_binary(const ByteSource& source) {
    const auto format = binary_format(source);
    if (!format) {
        return Error{source.size() == 0 ? "it is empty" : "it is not an ELF, PE, fatbin or cubin file"};
    }
    return guarded([&] {
        GpuBinary binary{*format};
        switch (*format) {
        case GpuBinary::Format::Elf:
            read_elf(source, binary);
            break;
        case GpuBinary::Format::Pe:
            read_pe(source, binary);
            break;
        case GpuBinary::Format::Fatbin:
            add_fatbins(source, binary);
            break;
        case GpuBinary::Format::Cubin:
            read_lone_cubin(source, binary);
            break;
        }
        return binary;
    });
}

} // namespace cudacheck
