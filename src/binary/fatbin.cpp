#include "binary/fatbin.hpp"

#include "binary/cubin.hpp"
#include "binary/record.hpp"

#include <algorithm>

namespace cudacheck::binary {
namespace {

constexpr std::uint64_t container_header_size = 16;
constexpr std::uint64_t entry_header_size = 48;
constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint16_t cubin_kind = 2;
constexpr std::uint64_t exact_flag = 0x100000;
constexpr std::uint64_t family_flag = 0x200000;
constexpr std::uint32_t architecture_limit = 1000;
// Only a cubin this small is opened to see whether it holds a kernel at all.
constexpr std::uint64_t stub_limit = 4096;
// No compiler writes this many kinds of fatbin into one file.
constexpr std::size_t variety_limit = 1024;

void add_in_order(std::vector<GpuTarget>& targets, GpuTarget target) {
    const auto place = std::lower_bound(targets.begin(), targets.end(), target);
    if (place == targets.end() || *place != target) {
        targets.insert(place, target);
    }
}

GpuTarget target_of(const Record& entry) {
    if (entry.u32(28) >= architecture_limit) {
        throw Malformed("it is damaged: a fatbin names an impossible architecture");
    }
    GpuTarget target{ComputeCapability::from_number(static_cast<int>(entry.u32(28)))};
    if ((entry.u64(40) & exact_flag) != 0) {
        target.reach = GpuTarget::Reach::Exact;
    } else if ((entry.u64(40) & family_flag) != 0) {
        target.reach = GpuTarget::Reach::Family;
    }
    return target;
}

/// Reads one fatbin's entries into the file's totals.
class FatbinReader {
public:
    explicit FatbinReader(GpuBinary& binary) : binary_(binary) {}

    void read(const ByteSource& entries) {
        for (std::uint64_t offset = 0; offset < entries.size();) {
            const Record entry(entries, offset, entry_header_size, "GPU code");
            if (entry.u32(4) < entry_header_size) {
                throw Malformed("it is damaged: a fatbin's entry has an impossible size");
            }
            const Slice payload(entries, offset + entry.u32(4), entry.u64(8));
            if (entry.u16(0) == ptx_kind) {
                add_ptx(entry);
            } else if (entry.u16(0) == cubin_kind) {
                add_cubin(entry, payload);
            }
            offset += entry.u32(4) + payload.size();
        }
        if (may_hold_kernels_) {
            count();
        }
    }

private:
    void add_ptx(const Record& entry) {
        add_in_order(code_.ptx, target_of(entry));
        add_in_order(binary_.code.ptx, target_of(entry));
        binary_.ptx_version = std::max(binary_.ptx_version, std::optional(Version{entry.u16(26), entry.u16(24)}));
        may_hold_kernels_ = true;
    }

    void add_cubin(const Record& entry, const ByteSource& payload) {
        add_in_order(code_.sass, target_of(entry));
        add_in_order(binary_.code.sass, target_of(entry));
        // The file's CUDA version is taken from the first fatbin that has kernels.
        const bool worth_opening = !may_hold_kernels_ && (payload.size() <= stub_limit || binary_.groups.empty());
        if (!worth_opening) {
            may_hold_kernels_ = true;
            return;
        }
        const auto cubin = read_cubin(payload);
        may_hold_kernels_ = !cubin || cubin->has_kernels;
        if (cubin && !binary_.cuda) {
            binary_.cuda = cubin->cuda;
        }
    }

    void count() {
        for (FatbinGroup& group : binary_.groups) {
            if (group.code.sass == code_.sass && group.code.ptx == code_.ptx) {
                ++group.count;
                return;
            }
        }
        if (binary_.groups.size() == variety_limit) {
            throw Malformed("it is damaged: its fatbins make no sense");
        }
        binary_.groups.push_back({code_, 1});
    }

    GpuBinary& binary_;
    GpuCode code_;
    bool may_hold_kernels_ = false;
};

std::uint64_t skip_padding(const ByteSource& source, std::uint64_t offset) {
    for (std::size_t count = 8; offset < source.size(); count = 4096) {
        const Record bytes(source, offset, std::min<std::uint64_t>(count, source.size() - offset), "GPU code");
        if (const std::size_t at = bytes.bytes().find_first_not_of('\0'); at != std::string::npos) {
            return offset + at;
        }
        offset += bytes.size();
    }
    return offset;
}

} // namespace

void add_fatbins(const ByteSource& source, GpuBinary& binary) {
    for (std::uint64_t offset = skip_padding(source, 0); offset < source.size();) {
        const Record header(source, offset, container_header_size, "GPU code");
        if (!header.bytes().starts_with(fatbin_magic) || header.u16(6) < container_header_size) {
            throw Malformed("it is damaged: its GPU code holds something that is no fatbin");
        }
        const Slice entries(source, offset + header.u16(6), header.u64(8));
        FatbinReader(binary).read(entries);
        offset = skip_padding(source, offset + header.u16(6) + entries.size());
    }
}

} // namespace cudacheck::binary
