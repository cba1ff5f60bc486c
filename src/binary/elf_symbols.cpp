#include "cudacheck/binary/elf.hpp"

#include "binary/elf_layout.hpp"
#include "binary/record.hpp"

// Symbols are looked up through the file's own hash table, as the loader does: a few small reads each.
namespace cudacheck {
namespace {

using namespace binary;

constexpr std::uint64_t symbol_size = 24;
constexpr unsigned global_binding = 1;
constexpr std::uint16_t weak_version = 2;
// Ends a chain that damage has made endless.
constexpr int chain_limit = 65536;

std::uint32_t word(const ByteSource& source, std::uint64_t offset) {
    return Record(source, offset, 4, "symbol hash table").u32(0);
}

std::uint32_t gnu_hash(std::string_view name) {
    std::uint32_t hash = 5381;
    for (const char c : name) {
        hash = (hash * 33) + static_cast<unsigned char>(c);
    }
    return hash;
}

std::uint32_t classic_hash(std::string_view name) {
    std::uint32_t hash = 0;
    for (const char c : name) {
        hash = (hash << 4U) + static_cast<unsigned char>(c);
        hash = (hash ^ ((hash & 0xf0000000U) >> 24U)) & 0x0fffffffU;
    }
    return hash;
}

/// Visits records that each give the distance to the next at `link_at`.
template <typename Visit>
void follow_chain(const ByteSource& source, std::uint64_t offset, std::uint64_t size, std::size_t link_at,
                  Visit visit) {
    for (int step = 0; step < chain_limit; ++step) {
        const Record record(source, offset, size, "symbol versions");
        visit(record, offset);
        if (record.u32(link_at) == 0) {
            return;
        }
        offset += record.u32(link_at);
    }
}

} // namespace

std::optional<ElfFile::Symbol> ElfFile::symbol_if_named(std::uint64_t index, std::string_view name) const {
    const Record symbol(*source_, table(elf::symbols).value_or(0) + (index * symbol_size), symbol_size, "symbols");
    if (symbol.u16(6) == 0 || name_at(symbol.u32(0)) != name) {
        return std::nullopt;
    }
    return Symbol{symbol.u64(8), symbol.u64(16)};
}

std::optional<ElfFile::Symbol> ElfFile::find_by_gnu_hash(std::uint64_t start, std::string_view name) const {
    const Record header(*source_, start, 16, "symbol hash table");
    const std::uint64_t bucket_count = header.u32(0);
    const std::uint64_t first_hashed = header.u32(4);
    if (bucket_count == 0) {
        return std::nullopt;
    }
    const std::uint32_t hash = gnu_hash(name);
    const std::uint64_t buckets = start + 16 + (std::uint64_t{header.u32(8)} * 8);
    const std::uint64_t hashes = buckets + (bucket_count * 4);
    std::uint64_t index = word(*source_, buckets + ((hash % bucket_count) * 4));
    for (int step = 0; index != 0 && index >= first_hashed && step < chain_limit; ++step, ++index) {
        const std::uint32_t other = word(*source_, hashes + ((index - first_hashed) * 4));
        if ((other | 1U) == (hash | 1U)) {
            if (const auto symbol = symbol_if_named(index, name)) {
                return symbol;
            }
        }
        if ((other & 1U) != 0) {
            break;
        }
    }
    return std::nullopt;
}

std::optional<ElfFile::Symbol> ElfFile::find_by_classic_hash(std::uint64_t start, std::string_view name) const {
    const std::uint64_t bucket_count = word(*source_, start);
    if (bucket_count == 0) {
        return std::nullopt;
    }
    std::uint64_t index = word(*source_, start + 8 + ((classic_hash(name) % bucket_count) * 4));
    for (int step = 0; index != 0 && step < chain_limit; ++step) {
        if (const auto symbol = symbol_if_named(index, name)) {
            return symbol;
        }
        index = word(*source_, start + 8 + ((bucket_count + index) * 4));
    }
    return std::nullopt;
}

std::optional<ElfFile::Symbol> ElfFile::find_symbol(std::string_view name) const {
    if (const auto start = table(elf::gnu_hash)) {
        return find_by_gnu_hash(*start, name);
    }
    if (const auto start = table(elf::classic_hash)) {
        return find_by_classic_hash(*start, name);
    }
    return std::nullopt;
}

Result<bool> ElfFile::exports(std::string_view symbol) const {
    return guarded([&] { return find_symbol(symbol).has_value(); });
}

std::optional<std::uint32_t> ElfFile::exported_number(std::string_view symbol) const {
    const auto read = [&]() -> std::optional<std::uint32_t> {
        const auto found = find_symbol(symbol);
        if (!found || found->size != 4) {
            return std::nullopt;
        }
        return Record(*source_, offset_of(found->address), 4, "constants").u32(0);
    };
    return guarded(read).value_or(std::nullopt);
}

Result<std::vector<std::string>> ElfFile::imports() const {
    return guarded([&] {
        std::vector<std::string> names;
        const auto symbols = table(elf::symbols);
        const auto hash = table(elf::gnu_hash) ? table(elf::gnu_hash) : table(elf::classic_hash);
        if (!symbols || !hash) {
            return names;
        }
        // The second word of the GNU table counts the unhashed symbols, which the undefined ones are among;
        // that of the classic table counts them all.
        const Record entries(*source_, *symbols, word(*source_, *hash + 4) * symbol_size, "symbols");
        for (std::size_t at = symbol_size; at < entries.size(); at += symbol_size) {
            if (entries.u16(at + 6) == 0 && (entries.u8(at + 4) >> 4U) == global_binding) {
                names.push_back(name_at(entries.u32(at)));
            }
        }
        return names;
    });
}

Result<std::vector<NeededVersion>> ElfFile::needed_versions() const {
    return guarded([&] {
        std::vector<NeededVersion> versions;
        if (const auto start = table(elf::needed_versions)) {
            follow_chain(*source_, *start, 16, 12, [&](const Record& library, std::uint64_t offset) {
                follow_chain(*source_, offset + library.u32(8), 16, 12, [&](const Record& version, std::uint64_t) {
                    if (versions.size() >= chain_limit) {
                        throw Malformed("it is damaged: its symbol versions have no end");
                    }
                    if ((version.u16(4) & weak_version) == 0) {
                        versions.push_back({name_at(library.u32(4)), name_at(version.u32(8))});
                    }
                });
            });
        }
        return versions;
    });
}

Result<std::vector<std::string>> ElfFile::defined_versions() const {
    return guarded([&] {
        std::vector<std::string> versions;
        if (const auto start = table(elf::defined_versions)) {
            follow_chain(*source_, *start, 20, 16, [&](const Record& version, std::uint64_t offset) {
                versions.push_back(name_at(Record(*source_, offset + version.u32(12), 4, "symbol versions").u32(0)));
            });
        }
        return versions;
    });
}

} // namespace cudacheck
