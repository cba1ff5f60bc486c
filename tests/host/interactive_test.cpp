#include "cudacheck/host/host.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing::interactive {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(InteractiveScript, RunsInItsFolderWithItsVariablesUntilALineFails) {
    const Scratch scratch;
    const std::string show = make_native_host()->is_windows() ? "echo %COLOUR%" : "echo $COLOUR";
    std::string output;
    const InteractiveResult result =
        make_native_writable_host()->run({.lines = {show + " >&2", "echo \"a & b\"> made", "exit 7", "echo late"},
                                          .folder = scratch.path(),
                                          .environment = {{"COLOUR", "green"}},
                                          .on_output = [&](std::string_view text) { output += text; }});
    EXPECT_EQ(result.process.code, 7);
    EXPECT_FALSE(result.interrupted);
    EXPECT_THAT(output, AllOf(HasSubstr("green"), Not(HasSubstr("late"))));
    EXPECT_THAT(scratch.read("made"), HasSubstr("a & b"));
}

} // namespace
} // namespace cudacheck::testing::interactive
