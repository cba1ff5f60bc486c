#include "cudacheck/app/public_diagnosis.hpp"
#include "cudacheck/app/snapshot.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/shell/withheld.hpp"
#include "cudacheck/snapshot/redactor.hpp"
#include "cudacheck/snapshot/snapshot.hpp"
#include "support/fake_software.hpp"
#include "support/gpu_box.hpp"
#include "support/steps.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Redaction : public GpuBox {
protected:
    Redaction() {
        host.set("HOME", "/home/kim");
        host.set("USER", "kim");
    }
    Context context() const { return {host, embedded_tables()}; }
    Machine live() const { return detect(host, embedded_tables(), {}); }
    std::string taken() const { return take_snapshot(context(), {}, false).dump(); }
    Machine replayed() const { return *parse_snapshot(taken(), embedded_tables()); }
    Machine redacted(const Machine& one) const { return Redactor(one, host, embedded_tables()).facts(one); }
    std::string shown(const std::string& path) const { return Redactor(live(), host, embedded_tables()).name(path); }
    Diagnosis diagnosed(const Machine& one) const { return diagnose(context(), one, {}, {}); }

    std::vector<std::string> judged(const Machine& one) const {
        std::vector<std::string> list;
        for (const Finding& finding : diagnosed(one).findings) {
            list.push_back(std::string(name_of(finding.severity)) + " " + std::string(name_of(finding.id)));
        }
        return list;
    }

    static std::string text_of(const Diagnosis& diagnosis) {
        std::vector<std::string> text;
        for (const Finding& finding : diagnosis.findings) {
            text.push_back(finding.summary);
            append(text, finding.evidence);
            for (const Step& step : finding.fix) {
                append(text, {step.title, step.note});
                append(text, commands_in(step));
            }
        }
        return join(text, "\n");
    }
};

TEST_F(Redaction, APathKeepsOnlyItsPublicParts) {
    EXPECT_EQ(shown("/home/CORP/asmith/bin:/data/asmith"), "/home/<redacted-1>/<redacted-2>/bin:/data/<redacted-2>");
    EXPECT_EQ(shown("/u/a/alicew"), "/u/<redacted-1>/<redacted-2>");
    EXPECT_EQ(shown("/home/kim/cuda-thesis/.venv"), "~/<redacted-1>/.venv");
    EXPECT_EQ(shown("/home/kim/miniconda3/envs/will"), "~/miniconda3/envs/<redacted-1>");
    EXPECT_EQ(shown("/home/jax:/data/20481234:/net/10.1.2.3"),
              "/home/<redacted-1>:/data/<redacted-2>:/net/<redacted-3>");
    EXPECT_EQ(shown("/opt/\xE7\x8E\x8B/lib"), "/opt/<redacted-1>/lib");
    EXPECT_EQ(shown(R"(\\gpu01\share\Jo Doe)"), R"(\\<redacted-1>\share\<redacted-2> <redacted-3>)");
    for (const char* path :
         {"/usr/local/cuda-12.6/targets/x86_64-linux/lib/libcublasLt.so.12.6.4.1", "/usr/lib/wsl/lib",
          "/usr/bin/g++-13", "/opt/conda/lib/python3.12/site-packages/nvidia/cudnn/lib", "/home/ubuntu/venv",
          "/mnt/c/Windows/System32", "/lib/modules/6.8.0-50-generic/updates/dkms/nvidia.ko.zst",
          "/etc/modprobe.d/blacklist-nvidia.conf",
          R"(C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.6\bin\nvcc.exe)",
          R"(C:\Program Files (x86)\Microsoft Visual Studio\2022\BuildTools\VC\Tools\MSVC\14.39.33519\bin\Hostx64)"}) {
        EXPECT_EQ(shown(path), path);
    }
}

TEST_F(Redaction, EveryKindOfFieldIsCovered) {
    Machine seen = live();
    seen.system.name = "Zorp Linux 9";
    seen.system.kernel = "6.8.0-zorp-rt";
    seen.driver.packages = {"nvidia-driver-580", "nvidia-zorp-580"};
    seen.driver.nvml.message = "/srv/zorp/libnvidia-ml.so.1: cannot open shared object file: ask zorp";
    seen.kernel.devices.items = {{"/dev/nvidia0", false, "zorp"}};
    seen.kernel.xids.items = {{79, "NVRM: Xid (PCI:0000:af:00): 79, pid=7, name=train, GPU has fallen off the bus."}};
    seen.kernel.secure_boot = Fact<bool>::unobserved("zorp.example.org refused");
    seen.packages.items = {{"gpu-tools", v("1.0"), "zorp.1", {}, {*Dependency::parse("torch[zorp]==2.4.0+zorp")}},
                           {"nvidia-zorp", v("1.0"), "", {}, {*Dependency::parse("torch===zorp")}}};
    seen.loading.extensions = {{"zorp", "/opt/zorp_ops/_C.so", {"_ZN4zorp3runEv", "_ZN3c105ErrorE"}, {"libzorp.so"}}};
    const std::string text = snapshot_json(redacted(seen), christmas_2026()).dump();
    for (const char* name : {"zorp", "Zorp", "gpu-tools", "=train"}) {
        EXPECT_THAT(text, Not(HasSubstr(name)));
    }
    for (const char* kept : {"-rt\"", "nvidia-driver-580", "libnvidia-ml.so.1: cannot open shared object file",
                             "(PCI:0000:af:00): 79", "GPU has fallen off the bus.", "_ZN3c105ErrorE", "==2.4.0+"}) {
        EXPECT_THAT(text, HasSubstr(kept));
    }
    EXPECT_TRUE(parse_snapshot(text, embedded_tables()));
}

TEST_F(Redaction, ASecondPassKeepsPlaceholdersApart) {
    Machine old(Machine::Source::Snapshot);
    old.system.user.home = "~";
    old.variables.items = {{"PATH", "~/bin:/home/<redacted-1>/bin:/data/carol:/scratch/<redacted-user>"}};
    EXPECT_EQ(redacted(old).variable("PATH"),
              "~/bin:/home/<redacted-1>/bin:/data/<redacted-2>:/scratch/<redacted-user>");
}

TEST_F(Redaction, ALogDoesNotChangeTheNumbersOfOtherNames) {
    Machine seen = live();
    seen.kernel.xids.items = {{79, "zorp blip"}};
    seen.variables.items = {{"CUDA_HOME", "/data/carol"}};
    EXPECT_EQ(redacted(seen).variable("CUDA_HOME"), "/data/<redacted-1>");
}

TEST_F(Redaction, ADeviceListIsJudgedAsItIsLive) {
    cuda_init = "error 100 no CUDA-capable device is detected";
    for (const char* value : {"0zorp", "zorp", "1234567", "GPU-zorp", "0,0", ""}) {
        host.set("CUDA_VISIBLE_DEVICES", value);
        EXPECT_EQ(judged(replayed()), judged(live())) << value;
        EXPECT_THAT(taken() + text_of(public_diagnosis(context(), diagnosed(live()))), Not(HasSubstr("zorp")));
    }
}

TEST_F(Redaction, APrivatePackageAndAPrivateBuildKeepTheirVerdicts) {
    const FakeEnvironment venv(host, "/data/carol/thesis/.venv");
    venv.torch("2.7.1", "cu126");
    venv.file("torch/version.py", "__version__ = '2.7.1+cu126.zorp'\ncuda = '12.6'\n");
    venv.package("zorp_models", "1.0", {"torch>2.7,<2.8"});
    for (const auto& [pin, differs] :
         {std::pair("torch==2.7.1+cu126_ZORP", false), std::pair("torch==2.7.1+cu126.blip", true)}) {
        venv.companion("torchvision", "0.22.1", "cu126", {pin});
        EXPECT_EQ(has(judged(live()), "warning framework-package-mismatch"), differs) << pin;
        EXPECT_EQ(judged(replayed()), judged(live()));
    }
    for (const char* name : {"zorp", "blip", "carol", "thesis"}) {
        EXPECT_THAT(lowercase(taken() + text_of(public_diagnosis(context(), diagnosed(live())))), Not(HasSubstr(name)));
    }
}

TEST_F(Redaction, AStepThatCannotNameItsPythonSaysToActivateIt) {
    FakeEnvironment(host, "/home/kim/thesis/.venv").torch("2.11.0", "cpu");
    for (const Diagnosis& diagnosis : {diagnosed(replayed()), public_diagnosis(context(), diagnosed(live()))}) {
        EXPECT_THAT(text_of(diagnosis), HasSubstr("\npython -m pip install"));
        const Step& first = diagnosis.findings.at(0).fix.at(0);
        EXPECT_TRUE(first.is_manual() && first.title.starts_with("First activate")) << first.title;
    }
}

TEST_F(Redaction, NothingIsRemovedWhereAnotherStepLacksItsCommand) {
    const Steps steps = shell::without_commands(
        {step_running({{"fetch"}}), Step({}, "Remove", {Action(action::Run{{"remove"}}).needing(Consent::Removal)}),
         step_running({{"install", "hidden"}})},
        {}, [](std::string_view command) { return contains(command, "hidden"); });
    EXPECT_THAT(commands_in(steps.at(0)), ElementsAre("fetch"));
    EXPECT_TRUE(steps.at(1).is_manual() && commands_in(steps.at(1)).empty());
    EXPECT_TRUE(steps.at(2).is_manual() && commands_in(steps.at(2)).empty());
}

TEST_F(Redaction, APublicDiagnosisKeepsItsOwnWordsAndItsCommandsAtHome) {
    host.set("LD_LIBRARY_PATH", "/home/kim/cuda/lib64:/data/will/cuda/lib64");
    const std::string text = text_of(public_diagnosis(context(), diagnosed(live())));
    EXPECT_THAT(text, HasSubstr("/data/<redacted-1>/cuda/lib64"));
    EXPECT_THAT(text, Not(HasSubstr("kim")));

    Diagnosis diagnosis{.machine = live()};
    diagnosis.findings = {{.evidence = {"It will fail in /data/will, and in /srv/unseen/lib."},
                           .remedies = {remedy::SetVariable{"CUDA_HOME", "/home/kim/cuda"}}}};
    const Finding finding = public_diagnosis(context(), diagnosis).findings.at(0);
    EXPECT_THAT(finding.evidence, ElementsAre("It will fail in /data/<redacted-1>, and in /srv/<redacted-2>/lib."));
    EXPECT_THAT(commands_in(finding.fix.at(0)), ElementsAre("export CUDA_HOME=~/cuda"));
}

TEST_F(Redaction, ARequirementKeepsItsMeaningInASnapshot) {
    const FakeEnvironment venv(host, "/home/kim/venv");
    venv.torch("2.7.1", "cu126");
    const std::vector<std::pair<std::string, bool>> pins{{">2.7", true},   {"==2.7", false}, {"==2.7.*", true},
                                                         {"<=2.7", false}, {"!=2.7", true},  {"~=2.6", true}};
    for (const auto& [pin, allowed] : pins) {
        venv.companion("torchvision", "0.22.1", "cu126", {"torch" + pin});
        EXPECT_EQ(judged(live()).empty(), allowed) << pin;
        EXPECT_EQ(judged(replayed()), judged(live())) << pin;
        EXPECT_EQ(replayed().package("torchvision")->dependencies.at(0).str(), "torch" + pin);
    }
}

TEST_F(Redaction, AnOlderSnapshotsShortVersionMayBeASeries) {
    const auto pin = [](const std::string& members) {
        return parse_snapshot(R"({"kind": "cudacheck-snapshot", "format": 1, "machine": {"packages": {"items": [
            {"name": "a", "dependencies": [{"name": "torch", )" +
                                  members + "}]}]}}}",
                              embedded_tables())
            ->packages.items.at(0)
            .dependencies.at(0);
    };
    EXPECT_EQ(pin(R"("constraint": ">=2.4.1,==2.4")").str(), "torch>=2.4.1,==2.4.*");
    EXPECT_TRUE(pin(R"("constraint": ">2.4")").constraint.allows(v("2.4.1")));
    EXPECT_EQ(pin(R"("constraint": "==2.4.0", "local": "cu121")").str(), "torch==2.4.0+cu121");
}

} // namespace
} // namespace cudacheck::testing
