#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "support/pip_user.hpp"

#include <filesystem>

// How `fix` and `undo` behave around the steps. That the steps mend anything is for the lab to show.
namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

class Fix : public PipUser {
protected:
    Fix() {
        add_h200();
        add_cpu_torch();
        user.variables["VIRTUAL_ENV"] = user.path("env");
    }

    std::string agreeing(int status, const Words& more = {}) const {
        Words words{"fix", "--yes", "--allow-removal", "--skip-checks"};
        append(words, more);
        return expect_call(status, words);
    }
};

TEST_F(Fix, IsWhereDoctorPointsOnlyIfItWouldAct) {
    EXPECT_THAT(expect_call(1, {"doctor"}), HasSubstr("cudacheck fix"));
    agreeing(0);
    EXPECT_THAT(expect_call(0, {"doctor"}), Not(HasSubstr("cudacheck fix")));
}

TEST_F(Fix, ChangesNothingInADryRunOrWithoutConsent) {
    EXPECT_THAT(expect_call(0, {"fix", "--dry-run"}), HasSubstr("torch==2.7.1"));
    EXPECT_THAT(expect_call(2, {"fix"}), HasSubstr("add --yes"));
    EXPECT_THAT(expect_call(2, {"fix", "--yes", "--skip-checks"}), HasSubstr("add --allow-removal"));
    EXPECT_THAT(expect_call(2, {"fix", "--yes", "--from", "notes"}), HasSubstr("another machine"));
    EXPECT_THAT(expect_call(2, {"undo"}), HasSubstr("add --yes"));
    EXPECT_EQ(user.read("notes"), "");
    EXPECT_THAT(expect_call(0, {"undo", "--yes"}), HasSubstr("Nothing to undo"));
}

TEST_F(Fix, KeepsTheReleaseAndAddsNothing) {
    EXPECT_THAT(agreeing(0), AllOf(HasSubstr("-m pip install torch==2.7.1"), Not(HasSubstr("torchvision"))));
    EXPECT_THAT(agreeing(0), HasSubstr("Nothing to mend"));
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;");
}

TEST_F(Fix, TakesTheNearestReleaseThatHasCodeForTheGpu) {
    user.file(torch_version, "__version__ = '2.5.1+cu124'\ncuda = '12.4'\n");
    std::filesystem::remove_all(user.path("env/lib/python3.12/site-packages/torch-2.7.1+cpu.dist-info"));
    user.file("env/lib/python3.12/site-packages/torch-2.5.1.dist-info/METADATA", "Name: torch\nVersion: 2.5.1\n");
    user.variables["FAKE_GPU"] = "NVIDIA GeForce RTX 5090";
    user.variables["FAKE_CAPABILITY"] = "120";
    EXPECT_THAT(expect_call(0, {"fix", "--dry-run"}), HasSubstr("PyTorch 2.7.1 (cu128)"));
}

TEST_F(Fix, StopsWhenAFindingOutlivesItsFix) {
    user.script("env/bin/python", replace_all(fake_python, "uninstall) rm", "uninstall) echo"));
    user.file("hook", "exit 0");
    const Json report =
        parse_json(user.run({"fix", "-y", "--allow-removal", "--skip-checks", "--json"}).out).value_or(Json());
    const JsonField root(report);
    EXPECT_EQ(root["status"].text(), "failed");
    EXPECT_EQ(report.at("attempts").at(0).at("result"), "outlived");
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;");
}

TEST_F(Fix, MendsOnlyWhatIsNamedAndSaysThatErrorsAreLeft) {
    EXPECT_THAT(agreeing(1, {"gpu-hidden"}), HasSubstr("Errors are left that you did not name"));
    EXPECT_EQ(user.read("notes"), "");
}

TEST_F(Fix, SpellsOutAChangeToTheCallingShellAndMendsWhatLiesBehindIt) {
    user.variables["CUDA_VISIBLE_DEVICES"] = "";
    EXPECT_THAT(agreeing(3), AllOf(HasSubstr("type this in yours"), HasSubstr("unset CUDA_VISIBLE_DEVICES")));
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;");
}

TEST_F(Fix, GoesOnAfterAFailureWithTheReleaseThatItRemoved) {
    user.file("hook", "rm \"$HOME/hook\"; exit 7");
    EXPECT_THAT(agreeing(1), HasSubstr("it exited with status 7"));
    EXPECT_THAT(agreeing(0), HasSubstr("-m pip install torch==2.7.1"));
}

TEST_F(Fix, RefusesToJudgeAMachineThatAnInstallLeftHalfChanged) {
    user.file("hook", "rm \"$HOME/hook\"; while echo working; do sleep 0.1; done; exit 1");
    {
        const Background install(user.command({"install", "--framework", "pytorch", "--yes", "--allow-removal"}),
                                 user.path("install.log"));
        ASSERT_TRUE(eventually([&] { return !user.exists("hook"); }));
    }
    EXPECT_THAT(agreeing(1), HasSubstr("is unfinished"));
    EXPECT_EQ(user.read("notes"), "wheel;uninstall;install;");
}

/// conda-forge's CPU build, in an environment that micromamba made.
class CondaFix : public PipUser {
protected:
    CondaFix() {
        const std::string site = "conda/lib/python3.12/site-packages/";
        user.script("conda/bin/python", "exit 1");
        user.script("bin/micromamba", "exit 1");
        user.file("conda/conda-meta/python-3.12.3-h1_0.json", "{}");
        user.file("conda/conda-meta/pytorch-2.5.1-cpu_mkl_py312_h1_108.json", "{}");
        user.file(site + "torch/version.py", "__version__ = '2.5.1.post108'\ncuda = None\n");
        user.file(site + "torch-2.5.1.post108.dist-info/METADATA", "Name: torch\nVersion: 2.5.1.post108\n");
        user.file(site + "torch-2.5.1.post108.dist-info/INSTALLER", "conda\n");
        user.variables["CONDA_PREFIX"] = user.path("conda");
    }
};

TEST_F(CondaFix, GoesThroughTheCondaThatIsThere) {
    add_h200();
    EXPECT_THAT(expect_call(0, {"fix", "--dry-run"}),
                AllOf(HasSubstr("micromamba install"), HasSubstr("pytorch=2.5.1=cuda126*"), Not(HasSubstr("pip")),
                      Not(HasSubstr("torchvision")), Not(HasSubstr("CONDA_OVERRIDE_CUDA"))));
}

TEST_F(CondaFix, TellsCondaOfAGpuThatIsNotInView) {
    EXPECT_THAT(expect_call(0, {"plan", "--framework", "pytorch", "--installer", "conda", "--gpu", "A100", "--driver",
                                "580.95.05"}),
                AllOf(HasSubstr("CONDA_OVERRIDE_CUDA=12.6 micromamba install"), Not(HasSubstr("pip install"))));
}

} // namespace
} // namespace cudacheck::testing
