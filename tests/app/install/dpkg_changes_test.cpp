#include "app/install/dpkg_changes.hpp"

#include "cudacheck/app/undo.hpp"
#include "support/fake_host.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class DpkgChanges : public ::testing::Test {
protected:
    using Packages = std::vector<std::pair<std::string, int>>;

    DpkgChanges() {
        journal.steps = {{.title = "Install it", .commands = {"apt-get install it"}}};
        step().uses_dpkg = true;
        system.family = OsFamily::Linux;
    }

    void run_step(const Packages& earlier, const Packages& later) {
        std::string list;
        std::string status;
        for (const auto& [name, version] : earlier) {
            list += fmt::format("{}:amd64 {}\n", name, version);
        }
        for (const auto& [name, version] : later) {
            status += fmt::format("Package: {}\nStatus: install ok installed\nArchitecture: amd64\nVersion: {}\n\n",
                                  name, version);
        }
        host.file("/run/1/packages-before-1", list);
        host.file("/var/lib/dpkg/status", status);
        dpkg_changes::after_step(host, journal, 1);
    }

    shell::ScriptStep& step() { return journal.steps.front(); }

    FakeHost host;
    System system;
    Journal journal{.folder = "/run/1", .begun = 1, .finished = 1};
};

TEST_F(DpkgChanges, UndoPurgesWhatIsNewButKernelsAndNamesWhatWasUpgraded) {
    run_step({{"bash", 1}, {"libc6", 1}}, {{"bash", 1}, {"libc6", 2}, {"dkms", 1}, {"linux-image-6.1.0-9-amd64", 1}});
    const Undo undo = undo_of(journal, system);
    EXPECT_THAT(undo.commands(), ElementsAre(::testing::EndsWith("dpkg --purge dkms:amd64")));
    EXPECT_THAT(undo.left, ElementsAre(HasSubstr("libc6")));
}

TEST_F(DpkgChanges, WhatTheUserInstalledBetweenTwoTriesIsNotOurs) {
    run_step({{"bash", 1}}, {{"bash", 1}, {"dkms", 1}});
    run_step({{"bash", 1}, {"dkms", 1}, {"vim", 1}}, {{"bash", 1}, {"dkms", 1}, {"vim", 1}, {"libcuda1", 1}});
    EXPECT_THAT(step().added_packages, ElementsAre("dkms:amd64", "libcuda1:amd64"));
}

TEST_F(DpkgChanges, WithoutTheEarlierListNothingIsPurged) {
    run_step({}, {{"bash", 1}});
    EXPECT_THAT(undo_of(journal, system).commands(), IsEmpty());
}

TEST_F(DpkgChanges, TheOnlyDriverThatIsLeftStays) {
    step().consents = {Consent::Removal};
    run_step({{"nvidia-driver-535", 1}}, {{"nvidia-driver-580", 1}});
    const Undo undo = undo_of(journal, system);
    EXPECT_THAT(undo.commands(), IsEmpty());
    EXPECT_THAT(undo.left, ElementsAre("Install it"));
}

} // namespace
} // namespace cudacheck::testing
