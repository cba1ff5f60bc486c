#include "cudacheck/core/json.hpp"
#include "support/binaries.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

/// With the real root folder, since these commands are given real paths.
ProcessResult run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), built_file("cudacheck"));
    return run_process({.arguments = arguments, .timeout_seconds = 120});
}

TEST(InspectCommand, ListsTheTargetsAndFailsForAGpuWithoutCode) {
    const Scratch scratch;
    const std::string path = scratch.file("my program", ElfImage{.fatbins = fatbin("sm_80 sm_90a compute_90")}.bytes());
    const ProcessResult fits = run({"inspect", path, "--gpu", "H100", "--json"});
    EXPECT_EQ(fits.code, 0);
    const Json file = parse_json(fits.out)->at("files").at(0);
    EXPECT_EQ(file.at("sass").dump(), R"(["sm_80","sm_90a"])");
    EXPECT_EQ(file.at("ptx").dump(), R"(["compute_90"])");
    const ProcessResult lacks = run({"inspect", path, "--gpu", "sm_75"});
    EXPECT_EQ(lacks.code, 1);
    EXPECT_THAT(lacks.out, HasSubstr("error[binary-lacks-gpu-arch]"));
}

TEST(InspectCommand, NamesAFileThatIsCutForeignOrMissing) {
    const Scratch scratch;
    scratch.file("cut.fatbin", fatbin("sm_80").substr(0, 40));
    scratch.file("notes.txt", "sm_80");
    for (const char* name : {"cut.fatbin", "notes.txt", "missing.so"}) {
        const ProcessResult result = run({"inspect", scratch.path(name), "--gpu", "8.0"});
        EXPECT_EQ(result.code, 2);
        EXPECT_THAT(result.err, HasSubstr(name));
        EXPECT_EQ(result.out, "");
    }
}

TEST(VerifyCommand, DoesNotOverwriteAProject) {
    const Scratch scratch;
    scratch.file("mine/CMakeLists.txt", "project(mine)");
    const ProcessResult result = run({"verify", "--keep", scratch.path("mine")});
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.err, HasSubstr("would overwrite"));
    EXPECT_EQ(scratch.read("mine/CMakeLists.txt"), "project(mine)");
}

} // namespace
} // namespace cudacheck::testing
