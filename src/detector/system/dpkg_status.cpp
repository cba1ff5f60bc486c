#include "cudacheck/detector/system/dpkg_status.hpp"

#include "cudacheck/core/text.hpp"

namespace cudacheck {

std::string_view DpkgEntry::field(std::string_view label) const {
    for (std::size_t at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
        const std::string_view rest = text.substr(at + label.size());
        if ((at == 0 || text[at - 1] == '\n') && rest.starts_with(": ")) {
            return before(rest.substr(2), "\n");
        }
    }
    return {};
}

std::string_view DpkgEntry::state() const {
    const std::string_view status = field("Status");
    return status.substr(status.rfind(' ') + 1);
}

std::vector<DpkgEntry> dpkg_entries(std::string_view status) {
    std::vector<DpkgEntry> entries;
    while (!status.empty()) {
        entries.push_back({before(status, "\n\n")});
        status.remove_prefix(std::min(status.size(), entries.back().text.size() + 2));
    }
    return entries;
}

} // namespace cudacheck
