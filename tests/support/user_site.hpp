#pragma once

#include "cudacheck/core/text.hpp"
#include "cudacheck/installer/installer.hpp"
#include "support/steps.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {

/// A user's x86_64 machine of which little is known.
class UserSite : public ::testing::Test {
protected:
    UserSite() {
        machine.system.family = OsFamily::Linux;
        machine.system.arch = CpuArch::X86_64;
    }

    /// Every command, one on each line.
    std::string commands_of(const Steps& steps) const { return script_lines(steps, machine.system); }

    shell::ScriptStep scripted(const Step& step) const { return shell::script_step(step, machine.system); }

    /// What a person is shown, a command on each line.
    std::string typed(const Steps& steps) const {
        std::string text;
        for (const Step& step : steps) {
            text += join(shell::typed_lines(step, machine.system), "\n") + "\n";
        }
        return text;
    }

    Machine machine;
    InstallOptions options;
    InstallSite site{machine, options, embedded_tables()};
};

} // namespace cudacheck::testing
