#include "cudacheck/app/snapshot.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/snapshot/snapshot.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/settings.hpp"
#include "support/fake_software.hpp"
#include "support/gpu_box.hpp"

#include <fmt/core.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::int64_t gibibyte = std::int64_t{1} << 30U;

class SettingChecks : public GpuBox {
protected:
    SettingChecks() {
        host.set("HOME", "/home/user");
        host.file("/proc/net/dev", "Inter-| Receive\n face |bytes\n    lo: 1\n  eth0: 2\n   ib0: 0\n");
        host.file("/sys/class/net/ib0/operstate", "down\n");
    }

    void install_all() const {
        python.torch("2.11.0", "cu130");
        python.file("torch/_logging/_registrations.py", R"(register_log("dynamo") register_artifact("graph_breaks"))");
        python.file("torch/utils/cpp_extension.py", "('Ada', '8.9+PTX') ['7.5', '8.0', '8.6', '8.9', '9.0', '9.0a']");
        python.jax("0.10.2", 13);
        // The second name lies across two of the pieces in which the file is read.
        const std::string flags =
            replace_all("xla_dump_to|" + std::string((256 << 10) - 20, 'x') + "xla_gpu_autotune_level|xla_gpu_gone_too",
                        "|", {"\0", 1});
        python.file("jaxlib/libjax_common.so", flags);
        python.package("cupy-cuda13x", "14.2.0");
        python.file("cupy/__init__.py");
        python.package("numba-cuda", "0.30.4");
        python.package("triton", "3.6.0");
        python.package("accelerate", "1.15.0");
        python.package("nvidia-nccl-cu13", "2.28.9");
        python.package("bitsandbytes", "0.51.0");
        python.file("bitsandbytes/libbitsandbytes_cuda130.so");
    }

    void limit(const std::string& label, std::int64_t soft, const std::string& hard = "unlimited") {
        host.file("/proc/self/limits",
                  fmt::format("Limit  Soft Limit  Hard Limit  Units\nMax {}  {}  {}  bytes\n", label, soft, hard));
    }

    Findings about_settings(const Machine& one) const {
        Findings all = check({one, needs, embedded_tables(), host.date});
        std::erase_if(all, [](const Finding& it) { return it.subject.kind != FindingSubject::Kind::Setting; });
        return all;
    }

    static std::string severities(const Findings& all) {
        std::vector<std::string> names;
        for (const Finding& finding : all) {
            names.emplace_back(name_of(finding.severity));
        }
        return join(names, " ");
    }

    std::string snapshot() const { return take_snapshot({host, embedded_tables()}, {}, false).dump(); }

    /// The severity and the fix's last line. The fix must leave nothing, and a snapshot must be judged alike.
    std::string judged() {
        machine = detect(host, embedded_tables(), {});
        findings = about_settings(machine);
        EXPECT_EQ(severities(about_settings(*parse_snapshot(snapshot(), embedded_tables()))), severities(findings));
        if (findings.empty()) {
            return "fine";
        }
        const Steps steps = steps_for(findings[0].remedies.at(0), {machine, {}, embedded_tables()});
        if (!steps.at(0).is_manual()) {
            EXPECT_EQ(severities(about_settings(cudacheck::apply(machine, steps, embedded_tables()))), "");
        }
        return severities(findings) + ": " + std::string(lines(fix()).back());
    }

    FakeEnvironment python{host};
    Needs needs;
};

struct Row {
    std::string variable;
    std::string value;
    /// "error" and "warning" alone mean that the fix unsets it. After a colon comes the value that it keeps.
    std::string verdict;
};

TEST_F(SettingChecks, EachValueIsJudgedAsItsReaderTakesIt) {
    install_all();
    host.file("/etc/ld.so.cache", "libc.so.6");
    host.folder("/opt/cuda/bin");
    const std::string allocator = "PYTORCH_CUDA_ALLOC_CONF";
    const std::vector<Row> rows{
        {"CUDA_FORCE_PTX_JIT", "1", "error"},
        {"CUDA_FORCE_PTX_JIT", "01x", "error"},
        {"CUDA_FORCE_PTX_JIT", "2", "fine"},
        {"CUDA_DISABLE_PTX_JIT", "1", "warning"},
        {allocator, "", "fine"},
        {allocator, "expandable_segments: True, max_split_size_mb:102400MB,", "fine"},
        {allocator, "roundup_power2_divisions:[256:1,>:4],backend:native", "fine"},
        {allocator, "large_segment_size_mb:12,max_split_size_mb:16", "fine"},
        {allocator, "expandable_segments:true", "error: expandable_segments:True"},
        {allocator, "expandable_segments=true", "error: expandable_segments:True"},
        {allocator, "max_split_size_mb:19,backend:native,colour:red", "error: backend:native"},
        {allocator, "max_split_size_mb:128;backend:native", "error"},
        {allocator, "garbage_collection_threshold:1.0", "error"},
        {allocator, "roundup_power2_divisions:3", "error"},
        {allocator, "throw_on_cudamalloc_oom:True", "error"},
        {"CUBLAS_WORKSPACE_CONFIG", ":4096:8", "fine"},
        {"CUBLAS_WORKSPACE_CONFIG", ":99999999:8", "warning"},
        {"TORCH_LOGS", "+dynamo, graph_breaks,torch._inductor,cupy", "fine"},
        {"TORCH_LOGS", "+dynamo,graph_break", "error: +dynamo"},
        {"TORCH_CUDA_ARCH_LIST", "8.0 9.0a", "fine"},
        {"TORCH_CUDA_ARCH_LIST", "7.5+PTX", "fine"},
        {"TORCH_CUDA_ARCH_LIST", "Ada", "fine"},
        {"TORCH_CUDA_ARCH_LIST", "7.5;9.0a", "warning: '7.5;9.0a;8.9'"},
        {"TORCH_CUDA_ARCH_LIST", "8.6;9.9", "warning: 8.6"},
        {"TORCH_CUDA_ARCH_LIST", "8.6,8.9", "warning"},
        {"TORCH_CUDA_ARCH_LIST", "sm_89", "warning"},
        {"JAX_PLATFORMS", "cuda,cpu", "fine"},
        {"JAX_PLATFORMS", "", "fine"},
        {"JAX_PLATFORMS", "CUDA", "error: cuda"},
        {"JAX_PLATFORMS", "cpu,cuda", "error"},
        {"JAX_PLATFORMS", "tpu,cpu", "error"},
        {"JAX_ENABLE_X64", "Y", "fine"},
        {"XLA_PYTHON_CLIENT_MEM_FRACTION", ".123456789", "fine"},
        {"XLA_PYTHON_CLIENT_MEM_FRACTION", "5e-1", "fine"},
        {"XLA_PYTHON_CLIENT_MEM_FRACTION", "50%", "error"},
        {"XLA_FLAGS", " --xla_dump_to=/data/kim --xla_gpu_autotune_level=2", "fine"},
        {"XLA_FLAGS", "--xla_gpu_gone --xla_gpu_autotune_level=2", "error: --xla_gpu_autotune_level=2"},
        {"XLA_FLAGS", "--xla_gpu_autotune_level=high", "error"},
        {"XLA_FLAGS", "xla_dump_to=/tmp", "error"},
        {"CUPY_GPU_MEMORY_LIMIT", "1073741824", "fine"},
        {"CUPY_GPU_MEMORY_LIMIT", "50%", "fine"},
        {"CUPY_GPU_MEMORY_LIMIT", "1GB", "error"},
        {"CUPY_GPU_MEMORY_LIMIT", "4096", "error"},
        {"NUMBA_DISABLE_CUDA", "1", "error"},
        {"NUMBA_DISABLE_CUDA", "true", "fine"},
        {"NUMBA_CUDA_DRIVER", "/nowhere", "fine"},
        {"NUMBA_FORCE_CUDA_CC", "9.0", "error"},
        {"NUMBA_FORCE_CUDA_CC", "8.0", "fine"},
        {"TRITON_PTXAS_PATH", "/nowhere", "fine"},
        {"TRITON_PTXAS_PATH", "/opt/cuda/bin", "error"},
        {"TRITON_OVERRIDE_ARCH", "sm80", "fine"},
        {"ACCELERATE_USE_CPU", "Yes", "error"},
        {"BNB_CUDA_VERSION", "130", "fine"},
        {"BNB_CUDA_VERSION", "13.0", "error"},
        {"NCCL_SOCKET_IFNAME", "bond,eth", "fine"},
        {"NCCL_SOCKET_IFNAME", "^docker,lo", "fine"},
        {"NCCL_SOCKET_IFNAME", "=eth", "error"},
        {"NCCL_SOCKET_IFNAME", "ib0", "error"},
        {"NCCL_NET", "IB", "error"},
        {"NCCL_NET", "Libfabric", "error"},
        {"NCCL_ALGO", "ring;allreduce:^tree", "fine"},
        {"NCCL_PROTO", "^LL64,LL", "warning"},
    };
    for (const auto& [variable, value, verdict] : rows) {
        SCOPED_TRACE(fmt::format("{}={}", variable, value));
        host.set(variable, value);
        const auto kept = after(verdict, ": ");
        const std::string line = kept ? fmt::format("export {}={}", variable, *kept) : "unset " + variable;
        EXPECT_EQ(judged(), verdict == "fine" ? verdict : fmt::format("{}: {}", before(verdict, ":"), line));
        host.unset(variable);
    }
}

TEST_F(SettingChecks, MatterOnlyWhereTheirReaderCanUseAGpu) {
    host.set("JAX_PLATFORMS", "cpu");
    EXPECT_EQ(judged(), "fine");
    python.jax("0.10.2", 0);
    EXPECT_EQ(judged(), "fine");
    python.jax("0.10.2", 13);
    python.cuda_wheels("13.0.96", "9.19.0.56");
    EXPECT_EQ(judged(), "error: unset JAX_PLATFORMS");
    needs.frameworks.push_back(spec_of("pytorch"));
    EXPECT_EQ(judged(), "warning: unset JAX_PLATFORMS");
    machine.gpus = {.complete = true};
    EXPECT_THAT(about_settings(machine), IsEmpty());
}

TEST_F(SettingChecks, ANumbaWithoutItsCudaPackageMayBeMeantForTheCpu) {
    python.package("numba", "0.68.1");
    host.set("NUMBA_DISABLE_CUDA", "1");
    EXPECT_EQ(judged(), "warning: unset NUMBA_DISABLE_CUDA");
}

TEST_F(SettingChecks, AnOptionIsJudgedByTheRelease) {
    python.torch("2.0.1", "cu118");
    host.set("PYTORCH_ALLOC_CONF", "unread");
    EXPECT_EQ(judged(), "fine");
    host.set("PYTORCH_CUDA_ALLOC_CONF", "expandable_segments:True");
    EXPECT_EQ(judged(), "error: unset PYTORCH_CUDA_ALLOC_CONF");
    EXPECT_THAT(evidence(), HasSubstr("PyTorch 2.0.1 does not have that option"));
}

TEST_F(SettingChecks, AReleaseNewerThanTheTableMayHaveNewOptions) {
    python.torch("3.4.0", "cu130");
    host.set("PYTORCH_CUDA_ALLOC_CONF", "novelty:True");
    EXPECT_EQ(judged(), "fine");
}

TEST_F(SettingChecks, AreTracedToTheLinesThatGiveThemTheirValue) {
    install_all();
    host.set("TRITON_INTERPRET", "1");
    host.set("CONDA_PREFIX", "/opt/conda");
    host.file("/home/user/.bashrc", "# export TRITON_INTERPRET=1\nexport TRITON_INTERPRET=0\nTRITON_INTERPRET=1 make\n"
                                    "export MY_TRITON_INTERPRET=1\n[ -d /x ] && export A=b TRITON_INTERPRET=\"1\"\n");
    host.file("/home/user/.zshrc", "export TRITON_INTERPRET=1\n");
    host.file("/etc/environment", "TRITON_INTERPRET=1\n");
    host.file("/opt/conda/conda-meta/state", R"({"env_vars": {"TRITON_INTERPRET": "1"}})");
    EXPECT_EQ(judged(), "error: unset TRITON_INTERPRET");
    EXPECT_THAT(evidence(),
                HasSubstr("at /etc/environment:1, /home/user/.bashrc:5 and /opt/conda/conda-meta/state:1;"));
}

TEST_F(SettingChecks, AreTracedToStartUpFilesThatWereMoved) {
    install_all();
    host.set("TRITON_INTERPRET", "1");
    host.set("SHELL", "/bin/zsh");
    host.set("ZDOTDIR", "/home/user/z");
    for (const char* file : {".zshenv", ".zshrc", "z/.zshrc"}) {
        host.file(std::string("/home/user/") + file, "export TRITON_INTERPRET=1\n");
    }
    EXPECT_EQ(judged(), "error: unset TRITON_INTERPRET");
    EXPECT_THAT(evidence(), HasSubstr("at /home/user/.zshenv:1 and /home/user/z/.zshrc:1;"));
}

TEST_F(SettingChecks, AHiddenGpuIsTracedToo) {
    host.set("SHELL", "/usr/bin/fish");
    host.set("CUDA_VISIBLE_DEVICES", "7");
    host.file("/home/user/.config/fish/config.fish", "set -e CUDA_VISIBLE_DEVICES\nset -gx CUDA_VISIBLE_DEVICES 7\n");
    cuda_init = "error 100 no CUDA-capable device is detected";
    EXPECT_THAT(verdicts(), ::testing::Contains("error gpu-hidden"));
    EXPECT_THAT(evidence(), HasSubstr("at /home/user/.config/fish/config.fish:2;"));
}

TEST_F(SettingChecks, NoPrivateNameReachesASnapshot) {
    install_all();
    host.set("XLA_FLAGS", "--xla_dump_to=/home/carol/zebra --xla_quokka=123456789@okapi.example.org");
    host.set("NCCL_SOCKET_IFNAME", "tapir0");
    host.set("NCCL_COMM_ID", "10.20.30.40:1234");
    host.set("PYTORCH_CUDA_ALLOC_CONF", "gazelle:https://kim:ocelot@example.org/x");
    host.set("LEMUR", "1");
    host.file("/etc/profile.d/wombat.sh", "export NCCL_SOCKET_IFNAME=tapir0\n");
    const std::string text = snapshot();
    EXPECT_THAT(text, HasSubstr("NCCL_SOCKET_IFNAME"));
    for (const char* word : {"carol", "zebra", "quokka", "123456789", "okapi", "tapir", "10.20", "30.40", "gazelle",
                             "ocelot", "LEMUR", "wombat"}) {
        EXPECT_THAT(text, Not(HasSubstr(word)));
    }
}

TEST_F(SettingChecks, ALimitThatStopsCudaIsTheCauseAndTheDriverNeedsNoRepair) {
    cuda_init = "error 2 out of memory";
    limit("address space", 40 * gibibyte);
    host.file("/etc/security/limits.conf", "* soft nofile 1024\n* soft as 41943040\n");
    EXPECT_THAT(verdicts(), ElementsAre("error setting-blocks-gpu", "error driver-failed < setting-blocks-gpu"));
    EXPECT_THAT(evidence(), HasSubstr("/etc/security/limits.conf:2"));
    EXPECT_THAT(fix(), EndsWith("ulimit -S -v unlimited"));
    EXPECT_THAT(repairs(), IsEmpty());

    cuda_init = "error 999 unknown error";
    EXPECT_EQ(judged(), "fine");
}

TEST_F(SettingChecks, AStartThatWorksOutranksTheLimitAndDoesNotClearAFramework) {
    limit("address space", 8 * gibibyte);
    EXPECT_EQ(judged(), "fine");
    EXPECT_THAT(verdicts(true), ElementsAre("error setting-blocks-gpu"));
    python.torch("2.11.0", "cu130");
    limit("address space", 16 * gibibyte);
    EXPECT_EQ(judged(), "error: ulimit -S -v unlimited");
    limit("address space", 64 * gibibyte);
    EXPECT_EQ(judged(), "fine");
}

TEST_F(SettingChecks, OnlyRootIsToldToRaiseAHardLimit) {
    limit("open files", 32, "1024");
    EXPECT_EQ(judged(), "error: ulimit -S -n 1024");
    limit("open files", 32, "32");
    EXPECT_THAT(judged(), HasSubstr("Only root may raise"));
    host.id.is_root = true;
    judged();
    EXPECT_THAT(fix(), EndsWith("ulimit -H -n 4096\nulimit -S -n 4096"));
    host.file("/.dockerenv");
    EXPECT_THAT(judged(), HasSubstr("cannot be raised from inside a container"));
    limit("open files", 1024);
    EXPECT_EQ(judged(), "fine");
    EXPECT_THAT(machine.settings.limits, IsEmpty());
}

TEST_F(SettingChecks, WhatIsFoundWithTooFewFilesOpenIsNotActedOn) {
    python.torch("2.11.0", "cpu");
    limit("open files", 12);
    EXPECT_THAT(verdicts(), ElementsAre("error setting-blocks-gpu", "error framework-cpu-build < setting-blocks-gpu"));
}

TEST_F(SettingChecks, TheLimitOnProcessesDoesNotBindRoot) {
    limit("processes", 2, "4096");
    EXPECT_EQ(judged(), "error: ulimit -S -u 4096");
    host.id.is_root = true;
    EXPECT_EQ(judged(), "fine");
}

TEST(SettingsTable, NamesOnlyPackagesThatAreLookedFor) {
    const FrameworkCatalog& catalog = catalog_of(embedded_tables());
    for (const SettingReader& reader : embedded_tables().get<SettingTable>().readers) {
        for (const std::string& name : reader.installed) {
            EXPECT_TRUE(catalog.named(name).is_known() || catalog.bears_on_cuda(replace_all(name, "*", ""))) << name;
        }
    }
}

TEST(SettingsTable, RefusesANameThatAShellWouldRun) {
    const Tables tables(Tables::Files{{"settings.json", R"json({"format": 1, "readers": [{"name": "CUDA", "variables": [
        {"names": "A;reboot", "test": "is", "values": {"words": ["1"]}}]}]})json"}});
    EXPECT_THROW(tables.get<SettingTable>(), InputError);
}

} // namespace
} // namespace cudacheck::testing
