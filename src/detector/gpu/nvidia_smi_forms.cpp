#include "detector/gpu/nvidia_smi_forms.hpp"

#include "detector/gpu/gpu_identity.hpp"

namespace cudacheck::smi {
namespace {

/// Outside text may hold any number of rows, and each is compared with all before it.
constexpr std::size_t most_gpus = 1024;

bool differ(const std::string& left, const std::string& right) {
    return !left.empty() && !right.empty() && left != right;
}

bool agree(const std::string& left, const std::string& right) { return !left.empty() && left == right; }

} // namespace

void Reading::add(std::optional<std::int64_t> index, const Gpu& gpu) {
    for (std::size_t place = 0; place < report.gpus.size(); ++place) {
        Gpu& known = report.gpus[place];
        auto& known_index = indexes_[place];
        const bool both_numbered = index && known_index;
        const bool same =
            agree(known.bus_id, gpu.bus_id) || (!differ(known.bus_id, gpu.bus_id) && !differ(known.uuid, gpu.uuid) &&
                                                (both_numbered ? index == known_index : agree(known.uuid, gpu.uuid)));
        if (same) {
            merge_gpu(known, gpu);
            known_index = known_index ? known_index : index;
            return;
        }
    }
    if (report.gpus.size() < most_gpus) {
        report.gpus.push_back(gpu);
        report.gpus.back().listed_by_driver = true;
        indexes_.push_back(index);
    }
}

Gpu* Reading::find(std::optional<std::int64_t> index) {
    for (std::size_t place = indexes_.size(); index && place > 0; --place) {
        if (indexes_[place - 1] == index) {
            return &report.gpus[place - 1];
        }
    }
    return nullptr;
}

std::optional<std::int64_t> mebibytes(std::string_view text) {
    const auto amount = parse_integer(before(text, "M"));
    constexpr std::int64_t beyond_any_gpu = std::int64_t{1} << 32U;
    return amount && *amount >= 0 && *amount < beyond_any_gpu ? amount : std::nullopt;
}

std::optional<Version> driver_number(std::string_view text) {
    const auto version = Version::parse_leading(text);
    return version && version->size() >= 2 && version->major() >= 100 && version->major() < 10000 ? version
                                                                                                  : std::nullopt;
}

std::optional<Version> cuda_number(std::string_view text) {
    const auto version = Version::parse_leading(text);
    return version && version->size() == 2 && version->major() > 0 && version->major() < 100 ? version : std::nullopt;
}

Fact<bool> switch_state(std::string_view text) {
    text = trim(text);
    if (text == "Enabled" || text == "On") {
        return true;
    }
    return text == "Disabled" || text == "Off" ? Fact<bool>(false) : Fact<bool>();
}

bool is_driver_model(std::string_view text) { return text == "WDDM" || text == "TCC" || text == "MCDM"; }

void set_compute_mode(Gpu& gpu, std::string_view text) {
    const bool exclusive = icontains(text, "Exclusive") || contains(text, "E. ");
    const bool prohibited = icontains(text, "Prohibited");
    if (exclusive || prohibited || icontains(text, "Default")) {
        gpu.exclusive_mode = exclusive;
        gpu.prohibited_mode = prohibited;
    }
}

} // namespace cudacheck::smi
