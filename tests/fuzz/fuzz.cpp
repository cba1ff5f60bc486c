// The libFuzzer program that scripts/fuzz runs. FUZZ_TARGET names a parser, whose seeds are written to the folder
// FUZZ_CORPUS; without a name it lists the targets. A parser may refuse its input, but must not crash or hang.

#include "cudacheck/app/doctor.hpp"
#include "cudacheck/app/project.hpp"
#include "cudacheck/binary/elf.hpp"
#include "cudacheck/binary/gpu_code.hpp"
#include "cudacheck/binary/loader_cache.hpp"
#include "cudacheck/binary/pe.hpp"
#include "cudacheck/binary/zip.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/paste/condenser.hpp"
#include "cudacheck/detector/paste/paste.hpp"
#include "cudacheck/host/decode.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "cudacheck/model/environment_module.hpp"
#include "cudacheck/model/requirement.hpp"
#include "cudacheck/model/visible_devices.hpp"
#include "cudacheck/report/ci.hpp"
#include "cudacheck/report/diagnosis.hpp"
#include "cudacheck/snapshot/snapshot.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "cudacheck/tables/linux_driver.hpp"
#include "detector/gpu/nvidia_smi_text.hpp"
#include "detector/paste/readers.hpp"
#include "detector/paste/tidy_paste.hpp"
#include "detector/python/package_metadata.hpp"
#include "detector/system/system_text.hpp"
#include "detector/toolkit/modulefile_text.hpp"
#include "detector/toolkit/toolchain_text.hpp"
#include "support/binaries.hpp"
#include "support/fake_host.hpp"
#include "support/tables.hpp"
#include "tables/validation/validation.hpp"
#include "update/package_index.hpp"

#include <cstdio>
#include <cstdlib>
#include <tuple>

namespace cudacheck::testing {
namespace {

using Seeds = std::vector<std::string>;

void fuzz_tool_output(std::string_view text) {
    parse_nvidia_smi(text);
    parse_nvcc_version(text);
    parse_version_json(text);
    parse_version_txt(text);
    parse_gpu_code_list(text);
    parse_host_config(text);
    parse_compiler_banner(text);
    parse_cudnn_header(text);
    parse_tegra_release(text);
    parse_module_banner(text);
    Machine machine;
    read_os_release(text, machine.system);
    read_kernel_log(text, embedded_tables().get<LinuxDriverTable>(), machine.kernel);
    Package package;
    read_dependencies(package, catalog_of(embedded_tables()), text, {.python = Version::parse("3.12")});
}

Seeds tool_output_seeds() {
    return {
        "| NVIDIA-SMI 580.95.05   Driver Version: 580.95.05   CUDA Version: 13.0 |\n"
        "|   0  NVIDIA H200  Off | 00000000:01:00.0 Off | 0 |\n| N/A 40C P0 70W / 700W | 0MiB / 143771MiB | 0% Default "
        "|\n",
        "name, memory.total [MiB], compute_cap\nTesla T4, 15360 MiB, 7.5\n",
        "GPU 0: NVIDIA A100 (UUID: GPU-12)\n  MIG 1g.5gb Device 0: (UUID: MIG-34)\n",
        "Driver Version : 550.54\nGPU 00000000:01:00.0\n    Product Name : Tesla T4\n    FB Memory Usage\n        "
        "Total : 1 MiB\n",
        "Cuda compilation tools, release 12.4, V12.4.131\n",
        R"({"cuda": {"version": "12.4.1"}, "cuda_nvcc": {"version": "12.4.131"}})",
        "sm_50\nsm_90\n",
        "#if __GNUC__ > 13\n#if (__clang_major__ >= 18)\n#if _MSC_VER < 1910 || _MSC_VER >= 1950\n",
        "gcc (GCC) 13.2.0\n",
        "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n#define CUDNN_PATCHLEVEL 0\n",
        "# R36 (release), REVISION: 4.3, GCID: 1\n",
        "ID=ubuntu\nVERSION_ID=\"24.04\"\n",
        "NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  580.95.05\nNVRM: Xid (PCI:0000:01:00): 79, gone\n",
        "Requires-Dist: nvidia-cudnn-cu12==9.1.0.70; (platform_system == \"Linux\" and python_version < '3.13')\n"};
}

Seeds paste_seeds() {
    const std::string cases = read_input("tests/app/explain_cases.txt", largest_paste).value_or("");
    Seeds seeds = tool_output_seeds();
    for (const std::string_view one : split(cases, '@')) {
        seeds.emplace_back(one);
    }
    return seeds;
}

void fuzz_gpu_code(std::string_view bytes) { std::ignore = read_gpu_binary(MemoryBytes(std::string(bytes))); }

void fuzz_elf(std::string_view bytes) {
    fuzz_gpu_code(bytes);
    const MemoryBytes source{std::string(bytes)};
    if (const auto file = ElfFile::read(source)) {
        std::ignore = std::tuple(file->sections(), file->imports(), file->exports("cuInit"),
                                 file->exported_number("cuInit"), file->needed_versions(), file->defined_versions());
    }
}

Seeds elf_seeds() {
    const ElfImage image{.soname = "liba.so.1",
                         .needed = {"libb.so.2"},
                         .runpath = "$ORIGIN",
                         .exports = {{"cuInit", 1}},
                         .imports = {"b"},
                         .fatbins = fatbin("sm_80"),
                         .defined_version = "A_1",
                         .needed_version = "B_2"};
    return {image.bytes(), cubin(80)};
}

void fuzz_loader_cache(std::string_view bytes) {
    if (const auto cache = LoaderCache::read(MemoryBytes(std::string(bytes)), CpuArch::X86_64)) {
        cache->find("libcuda.so.1");
    }
}

/// Whatever machine was read must be fit to judge, to fix and to report.
void judge(Machine machine) {
    static const FakeHost host;
    const Diagnosis diagnosis = diagnose({host, embedded_tables()}, std::move(machine), {}, {});
    diagnosis_text(diagnosis, {.verbose = true});
    diagnosis_markdown(diagnosis);
    diagnosis_json(diagnosis);
}

void fuzz_paste(std::string_view bytes) {
    static const paste::Scanner scanner(embedded_tables());
    const std::string text = tidy_paste(bytes);
    judge(paste::read_machine(scanner.scan(text), embedded_tables()));
}

void fuzz_snapshot(std::string_view bytes) {
    if (const auto found = snapshot_in(bytes, "input", embedded_tables())) {
        facts_json(found->machine).dump();
        judge(found->machine);
    }
}

Seeds snapshot_seeds() {
    const Machine machine = read_paste(join(tool_output_seeds(), "") + "torch==2.4.0+cu121\n", embedded_tables());
    const Json snapshot = snapshot_json(machine, christmas_2026());
    return {snapshot.dump(), snapshot.dump(1), "node1: " + snapshot.dump() + "\nnode2: failed\n",
            read_input("tests/snapshot/format_1.json", largest_paste).value_or("")};
}

/// The first line names the table that the rest replaces.
Tables with_table(std::string_view text) {
    return Tables(Tables::Files{{std::string(before(text, "\n")), std::string(after(text, "\n").value_or(""))}});
}

void fuzz_table(std::string_view text) { validation::check_shape(with_table(text), before(text, "\n")); }

/// Keeps the first and last items of each list: a short input is tried many times as often.
void shorten(Json& value) {
    if (auto* items = value.get_ptr<JsonArray*>()) {
        if (items->size() > 2) {
            items->erase(items->begin() + 1, items->end() - 1);
        }
        std::for_each(items->begin(), items->end(), shorten);
    } else if (auto* members = value.get_ptr<JsonObject*>()) {
        for (JsonObject::value_type& member : *members) {
            shorten(member.second);
        }
    }
}

Seeds table_seeds() {
    Seeds seeds;
    for (const std::string& file : Tables::file_names()) {
        Json table = *parse_json(embedded_tables().text(file));
        shorten(table);
        seeds.push_back(file + "\n" + table.dump());
    }
    return seeds;
}

void fuzz_requirement(std::string_view text) {
    if (const auto constraint = Constraint::parse(text)) {
        constraint->str();
    }
    Dependency::parse(text);
    GpuTarget::parse(text);
    Date::parse(text);
    choose_devices(text, "", {});
    requirement_of(text);
    spec_of(text);
}

/// Each piece between two `@@` is a file, whose first line is its name. The first is judged and planned for.
void fuzz_project(std::string_view text) {
    FakeHost host;
    ProjectInput input;
    for (std::optional<std::string_view> rest = text; rest; rest = after(*rest, "@@")) {
        const std::string_view file = before(*rest, "@@");
        const std::string path =
            "/app/" + replace_all(printable(before(file, "\n")), "/", "_") + (file.starts_with('.') ? "env" : "");
        host.file(path.ends_with('/') ? path + "requirements.txt" : path, std::string(after(file, "\n").value_or("")));
        input.path = input.path.empty() ? path : input.path;
    }
    const MachineSource source{
        .os = "ubuntu24.04", .gpus = {"sm_120"}, .driver = "570.86.10", .python_version = "3.10"};
    diagnosis_text(diagnose_project({host, embedded_tables()}, input, {source}, {}), {.verbose = true});
    plan_project({host, embedded_tables()}, input, source);
}

Seeds project_seeds() {
    const std::string index = "https://download.pytorch.org/whl/cu121";
    return {"requirements.txt\n-r b.txt\ntorch==2.5.1 ; python_version >= '3.9'\nx @ "
            "git+https://h/x\n@@b.txt\n--extra-index-url " +
                index + "\njax[cuda12]",
            "pyproject.toml\n[project]\nname='a'\ndependencies=['torch<2.6']\n[tool.uv.sources]\ntorch={index='i'}\n[["
            "tool.uv.index]]\nname='i'\nurl='" +
                index + "'",
            "pyproject.toml\n[tool.poetry.dependencies]\ntorch='^2.1'\n@@poetry.lock\n[[package]]\nname='torch'"
            "\nversion='2.1.2'",
            "uv.lock\n[[package]]\nname='a'\nsource={virtual='.'}\ndependencies=[{name='torch'}]\n[[package]]\nname='"
            "torch'\nversion='2.1.2'",
            "environment.yml\nchannels: &c [pytorch]\ndependencies:\n  - python=3.8\n  - pytorch=2.1.2=*cuda12.1*\n  - "
            "pip:\n    - timm\n",
            "pixi.toml\n[workspace]\nchannels=['conda-forge']\nplatforms=['linux-64']\n[dependencies]\npytorch='*'\n["
            "pypi-dependencies]\ntimm='*'",
            "compose.yml\nservices: {a: {build: {args: [V=2.4.0]}}}\n@@Dockerfile\nARG C=12.9.1\nFROM "
            "nvidia/cuda:${C:-1}-devel-ubuntu22.04 AS b\nARG V\n"
            "ENV TORCH_CUDA_ARCH_LIST=\"8.0\"\nCOPY . .\nRUN if [ -n \"$V\" ]; then pip install torch==$V \\\n -e .; "
            "fi\nFROM b\nCOPY --from=0 /env /env"};
}

/// The input, repeated past the length from which a log is condensed, and fed in pieces of its own length.
void fuzz_long_log(std::string_view bytes) {
    constexpr std::size_t condensed_from = std::size_t{1} << 20U;
    Condenser condenser(embedded_tables());
    for (std::size_t fed = 0; !bytes.empty() && fed <= condensed_from + bytes.size(); fed += bytes.size()) {
        condenser.feed(bytes);
    }
    condenser.finish();
}

void fuzz_zip(std::string_view bytes) {
    const MemoryBytes source{std::string(bytes)};
    if (auto zip = ZipFile::open(source)) {
        for (const ZipFile::Member& member : zip->members()) {
            std::ignore = zip->read(member, 1U << 20U);
        }
    }
}

/// One deflated member, "a", that holds "aaaaaaaa".
Seeds zip_seeds() {
    using namespace std::string_literals;
    return {"\x50\x4b\x03\x04\x14\x00\x00\x00\x08\x00\x00\x00\x21\x00\x46\x80\x84\xbf\x05\x00\x00\x00\x08\x00\x00"
            "\x00\x01\x00\x00\x00\x61\x4b\x4c\x84\x00\x00\x50\x4b\x01\x02\x14\x03\x14\x00\x00\x00\x08\x00\x00\x00"
            "\x21\x00\x46\x80\x84\xbf\x05\x00\x00\x00\x08\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
            "\x00\x80\x01\x00\x00\x00\x00\x61\x50\x4b\x05\x06\x00\x00\x00\x00\x01\x00\x01\x00\x2f\x00\x00\x00\x24"
            "\x00\x00\x00\x00\x00"s};
}

void fuzz_index_page(std::string_view page) {
    for (const auto& [version, release] : update::releases_on(page, "https://index.example/simple/a/", "a")) {
        for (const auto& [platform, wheels] : release.wheels) {
            update::python_range(wheels, release.python);
        }
    }
}

Seeds index_page_seeds() {
    return {R"(<a href="../a-2.1%2Bcu126-cp39-abi3-manylinux_2_28_x86_64.whl#x" data-requires-python="&gt;=3.9">a</a>)",
            R"({"files": [{"filename": "a-1.0-cp312-cp312-win_amd64.whl", "url": "/a.whl", "yanked": false}]})"};
}

void fuzz_modulefile(std::string_view text) {
    modules_needed_by(text);
    default_named_by(text);
    if (const auto found = EnvironmentModule::parse(text)) {
        found->answers_to("cuda/12");
    }
}

Seeds modulefile_seeds() {
    return {"cuDNN/9.1.0.70-CUDA-12.4.0", "#%Module\nprereq gcc/12.3\nmodule load cuda/12.4\n",
            "depends_on(\"CUDA/12.4.0\")\n", "set ModulesVersion \"12.4\"\n", "module-version cuda/12.4 default\n"};
}

struct FuzzTarget {
    std::string_view name;
    void (*parse)(std::string_view);
    Seeds (*seeds)();
};

const std::vector<FuzzTarget> targets{
    {"tool-output", fuzz_tool_output, tool_output_seeds},
    {"paste", fuzz_paste, paste_seeds},
    {"long-log", fuzz_long_log, tool_output_seeds},
    {"zip", fuzz_zip, zip_seeds},
    {"index-page", fuzz_index_page, index_page_seeds},
    {"modulefile", fuzz_modulefile, modulefile_seeds},
    {"elf", fuzz_elf, elf_seeds},
    {"pe", fuzz_gpu_code, [] { return Seeds{dll({"cudart64_12.dll"}, fatbin("sm_80"))}; }},
    {"fatbin", fuzz_gpu_code, [] { return Seeds{fatbins(2, "sm_90a compute_80"), fatbin_around(cubin(80), 80)}; }},
    {"loader-cache", fuzz_loader_cache, [] { return Seeds{loader_cache({{"libcuda.so.1", "/lib/libcuda.so.1"}})}; }},
    {"snapshot", fuzz_snapshot, snapshot_seeds},
    {"project", fuzz_project, project_seeds},
    {"table", fuzz_table, table_seeds},
    {"requirement", fuzz_requirement,
     [] { return Seeds{"gpu-memory:24.5GiB", "jax[cuda12]>=0.5,<0.7", "~=12.4", "sm_90a", "2026-12-25", "0,GPU-1"}; }}};

const FuzzTarget* chosen = nullptr;

void choose_target(const char* name, const char* corpus) {
    if (name != nullptr && corpus != nullptr) {
        chosen = find_first(targets, [&](const FuzzTarget& target) { return target.name == name; });
    }
    if (chosen == nullptr) {
        for (const FuzzTarget& target : targets) {
            std::ignore = write_stream(Stream::Output, std::string(target.name) + "\n");
        }
        end_program(name == nullptr ? 0 : 2);
    }
    int count = 0;
    for (const std::string& seed : chosen->seeds()) {
        if (!make_native_writable_host()->write(std::string(corpus) + "/seed-" + std::to_string(++count), seed)) {
            throw InputError(std::string("cannot write into ") + corpus);
        }
    }
}

} // namespace
} // namespace cudacheck::testing

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    cudacheck::testing::choose_target(std::getenv("FUZZ_TARGET"), std::getenv("FUZZ_CORPUS"));
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        cudacheck::testing::chosen->parse({data, size});
    } catch (const cudacheck::InputError&) {
        // A refusal that names its cause is the right answer to most of these inputs.
        return 0;
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming)
