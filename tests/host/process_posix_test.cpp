#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

#include <sys/stat.h>
#include <unistd.h>

namespace cudacheck::testing {
namespace {

using Ending = ProcessResult::Ending;

ProcessResult shell(const std::string& script, double timeout = 120) {
    return run_process({.arguments = {"/bin/sh", "-c", script}, .timeout_seconds = timeout});
}

TEST(Process, GivesBothStreamsAndTheStatus) {
    const ProcessResult result = shell("echo out; echo err >&2; exit 7");
    EXPECT_EQ(result.out, "out\n");
    EXPECT_EQ(result.problem(), "exited with status 7: err");
}

TEST(Process, TellsEachWayOfFailingApart) {
    EXPECT_EQ(run_process({.arguments = {"/no/such/program"}}).ending, Ending::NotStarted);
    EXPECT_EQ(shell("kill -SEGV $$").ending, Ending::Crashed);
    EXPECT_EQ(shell("sleep 1000", 0.05).ending, Ending::TimedOut);
    EXPECT_EQ(shell("yes").ending, Ending::TooMuchOutput);
}

TEST(Process, DoesNotWaitForADaemonAndEndsIt) {
    const Scratch scratch;
    const std::string lock = scratch.path("lock");
    EXPECT_TRUE(shell("exec 9>" + lock + "; flock 9; sleep 1000 &").succeeded());
    EXPECT_TRUE(shell("flock " + lock + " true").succeeded());
}

TEST(Process, LastWordsSpareTheWaitForItsExit) {
    EXPECT_TRUE(
        run_process(
            {.arguments = {"/bin/sh", "-c", "echo done; sleep 1000"}, .timeout_seconds = 120, .end_marker = "done\n"})
            .succeeded());
}

TEST(Process, SaysWhyAProgramCannotStart) {
    const Scratch scratch;
    EXPECT_THAT(run_process({.arguments = {scratch.file("text")}, .timeout_seconds = 120}).problem(),
                ::testing::AllOf(::testing::HasSubstr("could not be started"), ::testing::HasSubstr("denied")));
}

TEST(Process, ChangesTheEnvironment) {
    const Command command{.arguments = {"/bin/sh", "-c", "echo $A.${HOME-unset}"},
                          .environment = {{"A", "1"}, {"HOME", std::nullopt}}};
    EXPECT_EQ(run_process(command).out, "1.unset\n");
}

TEST(NativeHost, RefusesFifosLoopsAndLargeFiles) {
    const Scratch scratch;
    const auto host = make_native_host();
    ASSERT_EQ(::mkfifo(scratch.path("fifo").c_str(), 0600), 0);
    ASSERT_EQ(::symlink("loop", scratch.path("loop").c_str()), 0);
    EXPECT_THAT(host->read(scratch.path("fifo")).error().message, ::testing::HasSubstr("not a regular file"));
    EXPECT_EQ(host->read(scratch.path("loop")).error().kind, Error::Kind::Other);
    EXPECT_EQ(host->read_up_to(scratch.file("big", "12345"), 4).error().kind, Error::Kind::TooLarge);
    EXPECT_TRUE(host->read(scratch.path("none")).not_found());
}

TEST(WritableHost, ReplacesAFileThroughItsLinkAndKeepsItsMode) {
    const Scratch scratch;
    const std::string script = scratch.script("real", "old");
    ASSERT_EQ(::symlink("real", scratch.path("link").c_str()), 0);
    ASSERT_TRUE(make_native_writable_host()->write(scratch.path("link"), "new"));
    EXPECT_EQ(scratch.read("real"), "new");
    EXPECT_EQ(make_native_host()->stat(script)->mode, 0700U);
    EXPECT_THAT(*make_native_host()->list(scratch.path()), ::testing::ElementsAre("link", "real"));
}

} // namespace
} // namespace cudacheck::testing
