#include "cudacheck/detector/detect.hpp"
#include "support/fake_software.hpp"
#include "support/tables.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;

class Projects : public ::testing::Test {
protected:
    Projects() {
        host.id.working_folder = "/tmp/t/p";
        host.set("HOME", "/home/ada");
    }

    void venv(const std::string& prefix) {
        const FakeEnvironment made(host, prefix);
        host.set("VIRTUAL_ENV", "");
    }

    PythonEnvironment python() const { return *detect(host, embedded_tables(), {.quick = true}).python; }

    /// Each as "line requirement", with its group or "cpu".
    std::vector<std::string> requirements() const {
        std::vector<std::string> all;
        const PythonEnvironment found = python();
        for (const ProjectRequirement& one : found.manifest.value().requirements) {
            all.push_back(fmt::format("{} {}{}{}", one.line, one.dependency.str(),
                                      one.group.empty() ? "" : " " + one.group, one.is_cpu_only ? " cpu" : ""));
        }
        return all;
    }

    FakeHost host;
};

TEST_F(Projects, PoetrysEnvironmentIsFoundByTheHashThatPoetryGaveIt) {
    host.file("/tmp/t/p/poetry.lock");
    host.file("/tmp/t/p/pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.10'\ntorch = '^2.5'\n"
                                         "[tool.poetry.group.dev.dependencies]\nnumpy = {version = '~1.26'}\n");
    venv("/home/ada/.cache/pypoetry/virtualenvs/my-app-AAAAAAAA-py3.12");
    venv("/home/ada/.cache/pypoetry/virtualenvs/my-app-V8lhN8e_-py3.12");
    EXPECT_THAT(python().prefix, ::testing::HasSubstr("V8lhN8e_"));
    EXPECT_EQ(python().manager, PythonManager::Poetry);
    EXPECT_FALSE(python().was_chosen());
    EXPECT_THAT(requirements(), ElementsAre("3 torch>=2.5,<3", "5 numpy>=1.26,<1.27 dev"));
}

TEST_F(Projects, AUvProjectOwnsTheEnvironmentThatItsVariableNames) {
    host.file("/tmp/t/p/uv.lock");
    host.file(
        "/tmp/t/p/pyproject.toml",
        "\xEF\xBB\xBF[project]\r\ndependencies = [\r\n 'requests',\r\n 'torch==2.1.0',\r\n"
        " \"jax==0.4; sys_platform == 'darwin'\"]\r\n[project.optional-dependencies]\r\ngpu = ['cupy-cuda12x']\r\n");
    venv("/elsewhere");
    host.set("UV_PROJECT_ENVIRONMENT", "/elsewhere");
    EXPECT_EQ(python().project, "/tmp/t/p");
    EXPECT_THAT(requirements(), ElementsAre("4 torch==2.1.0", "5 jax", "7 cupy-cuda12x gpu"));
}

TEST_F(Projects, EntriesThatDifferByPlatformOrExtraAreMarked) {
    venv("/tmp/t/p/.venv");
    const auto line_in = [&](const std::string& lock, const std::string& text) {
        host.file("/tmp/t/p/" + lock);
        host.file("/tmp/t/p/pyproject.toml", text);
        return python().manifest.value().requirements.at(0).conditional_line;
    };
    const std::string poetry = "[tool.poetry.dependencies]\ntorch = ";
    EXPECT_EQ(line_in("poetry.lock", poetry + "{version = '^2.5', source = 'cpu'}"), 0);
    EXPECT_EQ(line_in("poetry.lock", poetry + "{version = '^2.5', markers = 'os_name == \"posix\"'}"), 2);
    EXPECT_EQ(line_in("poetry.lock", poetry + "[{version = '^2.5', platform = 'linux'}]"), 2);
    EXPECT_EQ(line_in("poetry.lock", "[project]\ndependencies = ['torch; os_name == \"posix\"']"), 2);
    host.remove("/tmp/t/p/poetry.lock");
    const std::string uv = "[project]\ndependencies = ['torch']\n[tool.uv.sources]\ntorch = ";
    EXPECT_EQ(line_in("uv.lock", uv + "{index = 'cpu'}"), 0);
    EXPECT_EQ(line_in("uv.lock", uv + "[{index = 'cpu', extra = 'cpu'}]"), 4);
}

TEST_F(Projects, AnotherActiveVenvIsNotTheProjects) {
    host.file("/tmp/t/p/uv.lock");
    const FakeEnvironment active(host, "/other");
    EXPECT_FALSE(python().manifest);
}

TEST_F(Projects, AManifestThatIsNoTomlStillLeavesTheProjectToItsTool) {
    host.file("/tmp/t/p/uv.lock");
    host.file("/tmp/t/p/pyproject.toml", "# ours\n[project\n");
    venv("/tmp/t/p/.venv");
    EXPECT_EQ(python().manager, PythonManager::Uv);
    EXPECT_THAT(requirements(), ElementsAre());
    EXPECT_EQ(python().manifest.value().broken_line, 2);
}

TEST_F(Projects, PixisPinsAreReadUnderPipsNames) {
    const std::string prefix = "/tmp/t/p/.pixi/envs/default";
    host.file("/tmp/t/p/pixi.lock");
    host.file("/tmp/t/p/pixi.toml", "[dependencies]\npytorch = '2.5.*'\npytorch-cpu = '*'\n");
    host.file(prefix + "/conda-meta/pixi", R"({"manifest_path": "/before/the/move/pixi.toml"})");
    host.program(prefix + "/bin/python", "");
    host.folder(prefix + "/lib/python3.12/site-packages");
    EXPECT_EQ(python().manager, PythonManager::Pixi);
    EXPECT_THAT(requirements(), ElementsAre("2 torch==2.5.*", "3 torch cpu"));
}

} // namespace
} // namespace cudacheck::testing
