#include "cudacheck/model/action.hpp"

#include <fmt/core.h>

namespace cudacheck {

std::string OwnFolder::refusal() const {
    return fmt::format("{} holds files that are not cudacheck's own install of {}; name an empty or new folder with "
                       "--prefix",
                       path, content);
}

Action::Action(Operation what) : operation(std::move(what)) {}
Action::Action(const Action& other) = default;
Action::Action(Action&& other) noexcept = default;
Action& Action::operator=(const Action& other) = default;
Action& Action::operator=(Action&& other) noexcept = default;
Action::~Action() = default;

Action Action::as_root(bool needed) const {
    Action copy = *this;
    copy.root = needed;
    return copy;
}

Action Action::unless(Skip skip) const {
    Action copy = *this;
    copy.skips.push_back(std::move(skip));
    return copy;
}

Action Action::chained() const {
    Action copy = *this;
    copy.is_chained = true;
    return copy;
}

Action Action::only_for_scripts() const {
    Action copy = *this;
    copy.is_only_for_scripts = true;
    return copy;
}

Action Action::needing(Consent consent, bool needed) const {
    Action copy = *this;
    if (needed) {
        copy.consents.push_back(consent);
    }
    return copy;
}

Action Action::providing(Part part) const {
    Action copy = *this;
    copy.provides.push_back(std::move(part));
    return copy;
}

} // namespace cudacheck
