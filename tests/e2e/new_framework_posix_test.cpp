#include "cudacheck/core/text.hpp"
#include "cudacheck/host/terminal.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;

/// A framework that only a data folder knows.
class NewFramework : public ::testing::Test {
protected:
    NewFramework() {
        const std::string row = R"({"name": "tinyflow", "title": "TinyFlow", "module": "tiny_flow", "aliases": ["tiny"],
            "distributions": [{"name": "tinyflow-cu*", "backend": "cuda"}], "traits": ["self-contained"],
            "build_info": {"file": "built.py", "cuda": "toolkit"}, "verify": ["import tiny_flow"]},)";
        const std::string catalog = read_input(source_file("data/frameworks.json"), 1U << 20U).value_or("");
        box.file("data/frameworks.json", replace_all(catalog, "\"frameworks\": [", "\"frameworks\": [" + row));
        box.file("data/tinyflow.json", R"({"format": 1, "updated": "2026-12-25", "sources": {}, "builds": [
            {"versions": ["1.0.0"], "platforms": ["linux-x86_64"], "build": "cuda12", "cuda": "12.4", "sass": "70 80", "package": "tinyflow-cu12", "default": true},
            {"versions": ["2.0.0"], "platforms": ["linux-x86_64"], "build": "cuda13", "cuda": "13.0", "sass": "80 90", "package": "tinyflow-cu13", "default": true}]})");
        box.file("env/pyvenv.cfg", "version = 3.12.3\n");
        box.script("env/bin/python", "exit 1");
        box.file("env/lib/python3.12/site-packages/tinyflow_cu13-2.0.0.dist-info/METADATA",
                 "Name: tinyflow-cu13\nVersion: 2.0.0\n");
        box.file("env/lib/python3.12/site-packages/tiny_flow/__init__.py");
        box.file("env/lib/python3.12/site-packages/tiny_flow/built.py", "toolkit = '13.0'\n");
    }

    std::string output(std::vector<std::string> arguments) const {
        arguments.insert(arguments.end(), {"--data-dir", "/data"});
        const ProcessResult result = box.run(arguments);
        return result.out + result.err;
    }

    Sandbox box;
};

TEST_F(NewFramework, IsUnknownWithoutItsData) { EXPECT_EQ(box.run({"matrix", "--framework", "tinyflow"}).code, 2); }

TEST_F(NewFramework, DoctorFindsIt) {
    EXPECT_THAT(output({"doctor", "--python", "/env"}),
                ::testing::ContainsRegex("TinyFlow +2.0.0, built for CUDA 13.0"));
}

TEST_F(NewFramework, PlanChoosesTheBuildThatSuitsTheGpu) {
    EXPECT_THAT(output({"plan", "--os", "ubuntu24.04", "--gpu", "V100", "--driver", "580", "--framework", "tiny"}),
                HasSubstr("pip install tinyflow-cu12==1.0.0"));
}

TEST_F(NewFramework, MatrixListsItsBuilds) {
    EXPECT_THAT(output({"matrix", "--framework", "tinyflow", "--platform", "linux-x86_64"}),
                AllOf(HasSubstr("TinyFlow"), HasSubstr("cuda13")));
}

TEST_F(NewFramework, PreflightRequiresIt) {
    EXPECT_THAT(output({"preflight", "--python", "/env", "--require", "tinyflow>=3"}),
                ::testing::ContainsRegex("x tinyflow>=3 +TinyFlow 2.0.0"));
}

TEST_F(NewFramework, ExplainJudgesItInAPaste) {
    const std::string paste = box.file(
        "paste.txt",
        "OS: Ubuntu 22.04\nGPU 0: Tesla V100-SXM2-16GB\nNvidia driver version: 580.95.05\ntinyflow-cu13==2.0.0\n");
    EXPECT_THAT(output({"explain", paste}),
                AllOf(HasSubstr("framework-lacks-gpu-arch"), HasSubstr("tinyflow-cu12==1.0.0")));
}

TEST_F(NewFramework, ItsSnapshotOpensWithoutTheDataAndIsNotPassed) {
    const std::string snapshot = box.file("snapshot.json", output({"snapshot", "--python", "/env"}));
    EXPECT_THAT(
        box.run({"doctor", "--from", snapshot}).out,
        AllOf(HasSubstr("tinyflow 2.0.0 is not known to this cudacheck"), Not(HasSubstr("cuda-library-missing"))));
}

} // namespace
} // namespace cudacheck::testing
