#pragma once

#include "cudacheck/model/finding.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

class JsonField;

/// What the manual says of a finding. Commands and names stand in backticks.
struct FindingPage {
    FindingId id = FindingId::GpuNotFound;
    Area area = Area::System;
    /// As `Finding::summary`, for when no details are known.
    std::string summary;
    std::string meaning;
    std::string why;
    /// Each is worded as the title of a step. The first is the advice when no details are known.
    std::vector<std::string> fixes;
};

struct FindingPageTable {
    static constexpr std::string_view file = "findings.json";
    /// Refuses a table that lacks a page.
    static FindingPageTable parse(const JsonField& root);

    /// In the order of `FindingId`.
    std::vector<FindingPage> pages;

    const FindingPage& page(FindingId id) const { return pages[static_cast<std::size_t>(id)]; }
};

} // namespace cudacheck
