#include "cudacheck/binary/pe.hpp"

#include "binary/record.hpp"

namespace cudacheck {
namespace {

using namespace binary;

constexpr std::uint32_t signature = 0x4550;
constexpr std::uint64_t file_header_size = 24;
constexpr std::uint64_t pe_section_header_size = 40;
constexpr std::uint16_t magic_64_bit = 0x20b;
constexpr std::size_t import_limit = 4096;

/// Where one kind of import is listed, and how its rows are laid out.
struct ImportLayout {
    std::size_t directory;
    std::uint64_t row_size;
    std::size_t name_at;
};
constexpr ImportLayout plain_imports{1, 20, 12};
constexpr ImportLayout delayed_imports{13, 32, 4};

class PeReader {
public:
    PeReader(const ByteSource& source, std::uint64_t start, const Record& header)
        : source_(source), options_(source, start + file_header_size, header.u16(20), "PE header"),
          headers_(source, start + file_header_size + header.u16(20), header.u16(6) * pe_section_header_size,
                   "section headers") {}

    bool is_64_bit() const { return options_.u16(0) == magic_64_bit; }

    std::vector<Section> sections() const {
        std::vector<Section> sections;
        for (std::size_t at = 0; at < headers_.size(); at += pe_section_header_size) {
            const std::string name = headers_.bytes().substr(at, 8);
            require_range(source_, headers_.u32(at + 20), headers_.u32(at + 16), "sections");
            sections.push_back({name.substr(0, name.find('\0')), headers_.u32(at + 20), headers_.u32(at + 16)});
        }
        return sections;
    }

    std::vector<std::string> imports(const ImportLayout& layout) const {
        std::vector<std::string> names;
        const std::size_t directories = is_64_bit() ? 112 : 96;
        if (layout.directory >= options_.u32(directories - 4)) {
            return names;
        }
        const std::uint32_t address = options_.u32(directories + (layout.directory * 8));
        while (address != 0 && names.size() < import_limit) {
            const Record row(source_, offset_of(address) + (names.size() * layout.row_size), layout.row_size,
                             "imports");
            if (row.u32(layout.name_at) == 0) {
                break;
            }
            names.push_back(read_name(source_, offset_of(row.u32(layout.name_at)), source_.size()));
        }
        return names;
    }

private:
    std::uint64_t offset_of(std::uint32_t address) const {
        for (std::size_t at = 0; at < headers_.size(); at += pe_section_header_size) {
            const std::uint32_t start = headers_.u32(at + 12);
            if (address >= start && address - start < headers_.u32(at + 16)) {
                return std::uint64_t{headers_.u32(at + 20)} + (address - start);
            }
        }
        throw Malformed("it is damaged: an address lies outside its sections");
    }

    const ByteSource& source_;
    Record options_;
    Record headers_;
};

} // namespace

Result<PeFile> PeFile::read(const ByteSource& source) {
    return guarded([&] {
        if (source.read(0, 2) != "MZ") {
            throw Malformed("it is not a Windows program or DLL");
        }
        const std::uint64_t start = Record(source, 0, 64, "DOS header").u32(60);
        const Record header(source, start, file_header_size, "PE header");
        if (header.u32(0) != signature) {
            throw Malformed("it is not a Windows program or DLL");
        }
        const PeReader reader(source, start, header);
        return PeFile{reader.is_64_bit(), reader.sections(), reader.imports(plain_imports),
                      reader.imports(delayed_imports)};
    });
}

} // namespace cudacheck
