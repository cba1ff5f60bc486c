#include "support/gpu_box.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

using Maintenance = GpuBox;

TEST_F(Maintenance, AptIsWarnedOfWhileItHasOnlyTheRetiredKey) {
    const std::string entry = "deb https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2004/x86_64/ /\n";
    host.file("/etc/apt/trusted.gpg", "..\xF6\x0F\x4B\x3D\x7F\xA2\xAF\x80..");
    host.file("/etc/apt/sources.list.d/cuda.list", "# " + entry);
    EXPECT_THAT(verdicts(), IsEmpty());
    host.file("/etc/apt/sources.list.d/cuda.list", entry);
    EXPECT_THAT(verdicts(), ElementsAre("warning apt-key-outdated"));
    EXPECT_THAT(evidence(), HasSubstr("cuda.list"));
    host.file("/usr/share/keyrings/new.gpg", "..\xA4\xB4\x69\x96\x3B\xF8\x63\xCC..");
    EXPECT_THAT(verdicts(), ElementsAre("warning apt-key-outdated"));
    host.file("/etc/apt/sources.list.d/cuda.list",
              replace_all(entry, "deb ", "deb [signed-by=/usr/share/keyrings/new.gpg] "));
    EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(Maintenance, TablesAreOutdatedAfter120Days) {
    host.date = {embedded_tables().updated().days_since_1970 + 120};
    EXPECT_THAT(verdicts(), Not(::testing::Contains("note tables-outdated")));
    ++host.date.days_since_1970;
    EXPECT_THAT(verdicts(), ::testing::Contains("note tables-outdated"));
}

TEST_F(Maintenance, TablesAreOutdatedByADriverAndGpuThatTheyDoNotKnow) {
    nvml = "driver 990.10\ngpu 0\nname NVIDIA X1\nbus 0000:01:00.0\ncapability 29.0\ncount 1";
    EXPECT_THAT(verdicts(), ElementsAre("note tables-outdated"));
    EXPECT_THAT(evidence(), HasSubstr("driver 990.10 or compute capability 29.0"));
}

TEST_F(Maintenance, ABranchPastItsEndOfLifeIsANote) {
    nvml = replace_all(nvml, "580.95.05", "535.261.03");
    host.date = *Date::parse("2025-01-01");
    EXPECT_THAT(verdicts(), IsEmpty());
    host.date = christmas_2026();
    EXPECT_THAT(verdicts(), ElementsAre("note driver-end-of-life"));
}

TEST_F(Maintenance, WhetherAUserCanBecomeRootIsReadFromGroups) {
    const auto can = [&] { return detect(host, embedded_tables(), {}).system.user.can_become_root; };
    EXPECT_TRUE(can().is(false));
    host.program("/usr/bin/sudo", "");
    host.file("/etc/group", "sudo:x:27:\n");
    EXPECT_FALSE(can().is_observed());
    host.id.groups.push_back(27);
    EXPECT_TRUE(can().is(true));
    EXPECT_FALSE(
        any_of(host.commands(), [](const Command& command) { return command.arguments[0] == "/usr/bin/sudo"; }));
}

TEST(UnobservedMachine, GivesNoFindingWhateverItsSource) {
    for (const auto source : {Machine::Source::Live, Machine::Source::Paste, Machine::Source::Described}) {
        EXPECT_THAT(check({Machine(source), {}, embedded_tables(), christmas_2026()}), IsEmpty());
    }
}

} // namespace
} // namespace cudacheck::testing
