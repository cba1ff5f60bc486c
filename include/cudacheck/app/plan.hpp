#pragma once

#include "cudacheck/app/machine_source.hpp"
#include "cudacheck/installer/installer.hpp"
#include "cudacheck/installer/plan.hpp"
#include "cudacheck/matrix/solver/solver.hpp"

#include <string>
#include <vector>

namespace cudacheck {

/// The flags that `plan`, `download` and `install` share.
struct PlanInput {
    MachineSource source;
    Request request;
    InstallOptions options;
};

/// Moves the logins out of the addresses. Throws an `InputError` for one that is no address.
InstallOptions with_settled_hosts(InstallOptions options);

/// Throws an `InputError` for flags that mean nothing, and as `refuse_occupied_folders` does.
Plan make_plan(const Context& context, const PlanInput& input);

/// The same without that refusal.
Plan draft_plan(const Context& context, const PlanInput& input);

/// Throws an `InputError` if a folder that the plan would make on this machine holds something else.
void refuse_occupied_folders(const Host& host, const Plan& plan);

} // namespace cudacheck
