#pragma once

#include "cudacheck/app/journal.hpp"
#include "cudacheck/app/plan.hpp"
#include "cudacheck/download/fetch.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cudacheck {

struct InstallInput {
    PlanInput plan;
    /// Where downloads are kept, and steps run. Empty for the user's cache.
    std::string folder;
    /// Give up an unfinished install, and plan afresh.
    bool restart = false;
    /// The restart or manual step that an install waits for is done, or is not to be waited for.
    bool go_on = false;
    /// Go on although the disk seems too full.
    bool skip_checks = false;
};

/// An install that is ready to start or to go on.
struct Installation {
    /// For the machine as it is now. It ends with the verification.
    Plan plan;
    /// Its steps are the ones that run. It has none when no plan is possible.
    Journal journal;
    /// The journal is an earlier run's.
    bool resumed = false;
    std::string folder;
    /// Sentences for the user, such as why a journal is not used.
    std::vector<std::string> notes;

    /// Nothing but the verification is left.
    bool only_verifies() const { return !journal.is_fix() && journal.finished + 1 == journal.steps.size(); }
};

/// The user's side of an install.
struct InstallConsole {
    /// What the steps print, and a heading for each.
    std::function<void(std::string_view)> print;
    /// Asks a question of yes or no. No, if nobody is there.
    std::function<bool(const std::string&)> confirm;
    FetchOptions fetch;
};

enum class InstallEnd { Ok, DryRun, Impossible, Refused, Failed, Interrupted, Waiting, Unverified };
constexpr auto spellings(InstallEnd /*tag*/) {
    return spelled("ok", "dry-run", "impossible", "refused", "failed", "interrupted", "waiting", "unverified");
}

struct InstallOutcome {
    InstallEnd status = InstallEnd::Ok;
    /// What happened and what to do next, in whole sentences.
    std::string message;
    /// Empty when nothing was logged.
    std::string log;
};

/// Throws an `InputError` if the plan would be for a machine that a file or `--os` describes.
void refuse_other_machine(const MachineSource& source);
/// Keeps the user's other installs, fixes and undos out while it lives. Throws an `InputError` if one is running.
std::unique_ptr<LockedFile> lock_installs(const Host& host, WritableHost& disk);
/// Changes nothing. Throws an `InputError` for flags that contradict this machine.
Installation prepare_install(const Context& context, const InstallInput& input);
/// Why the steps that are left cannot start here and now. Empty when they can.
std::string install_obstacle(const Host& host, const WritableHost& disk, const Installation& installation,
                             bool skip_checks);
/// Runs the steps that are left, and keeps the journal up to date. The caller holds the lock and has the consents.
InstallOutcome execute(const Context& context, WritableHost& disk, Installation& installation,
                       const InstallInput& input, const InstallConsole& console);

} // namespace cudacheck
