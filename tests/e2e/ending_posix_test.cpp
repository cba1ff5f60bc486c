#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

#include <filesystem>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

/// A healthy machine, on which every path that holds "dead-mount" hangs.
class DeadMount : public ::testing::Test {
protected:
    DeadMount() {
        for (const char* library : {"usr/lib/libnvidia-ml.so.1", "usr/lib/libcuda.so.1"}) {
            std::filesystem::copy_file(built_file("tests/libfake_driver.so"), box.file(library),
                                       std::filesystem::copy_options::overwrite_existing);
        }
        box.file("dead-mount/project/main.py");
    }

    ProcessResult run(const std::string& variable, std::vector<std::string> arguments,
                      const std::string& folder = "") const {
        arguments.insert(arguments.begin(),
                         {"/usr/bin/env", "-i", "-C", box.path(folder), "CUDACHECK_SYSROOT=" + box.path(),
                          "LD_PRELOAD=" + built_file("tests/libdead_mount.so"), "ASAN_OPTIONS=verify_asan_link_order=0",
                          variable, built_file("cudacheck")});
        arguments.insert(arguments.end(), {"--timeout", "2"});
        return run_process({.arguments = arguments, .timeout_seconds = 120});
    }

    static void expect_undecided(const ProcessResult& result) {
        EXPECT_EQ(result.code, 3) << result.problem();
        const Json report = parse_json(result.out).value_or(Json());
        EXPECT_EQ(JsonField(report)["status"].text(), "undecided");
        EXPECT_THAT(JsonField(report)["machine"]["unobserved"].json().dump(), HasSubstr("dead-mount"));
    }

    Sandbox box;
};

TEST_F(DeadMount, InAVariableLeavesTheVerdictUndecided) {
    for (const char* variable : {"HOME=/dead-mount/user", "XDG_DATA_HOME=/dead-mount", "PATH=/dead-mount/bin"}) {
        SCOPED_TRACE(variable);
        expect_undecided(run(variable, {"doctor", "--json"}));
    }
}

TEST_F(DeadMount, UnderTheWorkingFolderMayHideAProjectFile) {
    expect_undecided(run("HOME=/home/user", {"preflight", "--json"}, "dead-mount/project"));
}

TEST_F(DeadMount, UnderTheHomeStillGivesASnapshotTheVersionAndHelp) {
    const ProcessResult snapshot = run("HOME=/dead-mount/user", {"snapshot"});
    EXPECT_TRUE(snapshot.succeeded()) << snapshot.problem();
    EXPECT_THAT(snapshot.out, HasSubstr("file system"));
    EXPECT_EQ(box.run({"doctor", "--from", box.file("snapshot.json", snapshot.out)}).code, 3);
    EXPECT_THAT(run("HOME=/dead-mount/user", {"--version"}).out, HasSubstr("tables of 20"));
    EXPECT_TRUE(run("HOME=/dead-mount/user", {"--help"}, "dead-mount/project").succeeded());
}

TEST_F(DeadMount, UnderANamedFileIsRefused) {
    for (const char* option : {"--from", "--config", "--output", "--data-dir"}) {
        const ProcessResult result = run("HOME=/home/user", {"preflight", option, box.path("dead-mount/x")});
        EXPECT_EQ(result.code, 2) << option;
        EXPECT_THAT(result.err, HasSubstr("did not answer in time")) << option;
    }
}

TEST(KilledDoctor, TakesItsChildrenAndTheirsWithIt) {
    // The process alone, as `kill` does, and its whole group, as `timeout` does.
    for (const std::string kill : {"kill -KILL $!", "kill -KILL -$!", "kill -TERM $!"}) {
        const Sandbox box;
        box.script("usr/bin/nvidia-smi", "exec 9>lock; flock 9; trap '' TERM HUP IO; sleep 300 & : >ready; wait");
        const std::string script = "setsid \"$0\" doctor --timeout 600 & until [ -e ready ]; do sleep 0.05; done; " +
                                   kill + "; flock -w 120 lock true";
        const ProcessResult result =
            run_process({.arguments = {"/usr/bin/env", "-i", "-C", box.path(), "CUDACHECK_SYSROOT=" + box.path(),
                                       "PATH=/usr/bin:/bin", "/bin/sh", "-c", script, built_file("cudacheck")},
                         .timeout_seconds = 300});
        EXPECT_TRUE(result.succeeded()) << kill << ": " << result.problem();
    }
}

} // namespace
} // namespace cudacheck::testing
