#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/requirements/requirements.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Outcome = RequirementResult::Outcome;

/// Two RTX 4090s on a working driver, with nothing installed.
Machine workstation() {
    Machine machine;
    machine.system = {.family = OsFamily::Linux, .arch = CpuArch::X86_64};
    const Gpu gpu{.name = "RTX 4090",
                  .capability = ComputeCapability{8, 9},
                  .memory_mib = 24564,
                  .free_memory_mib = 20000,
                  .listed_by_driver = true};
    machine.gpus = {{gpu, gpu}, true};
    machine.driver = {.version = v("550.54.15"), .cuda = v("12.4")};
    machine.driver.nvml.outcome = machine.driver.cuda_init.outcome = DriverCall::Outcome::Succeeded;
    machine.toolkits.complete = machine.cudnns.complete = machine.frameworks.complete = true;
    return machine;
}

Machine build_runner() {
    Machine machine = workstation();
    machine.gpus.items.clear();
    machine.driver = {.version = Fact<Version>::absent()};
    machine.toolkits.items.push_back(
        {.version = v("12.4.131"), .path = "/usr/local/cuda", .nvcc = "/usr/local/cuda/bin/nvcc", .active = true});
    return machine;
}

void add_torch(Machine& machine, const char* build, const char* cuda) {
    machine.frameworks.items.push_back({.framework = framework_named("pytorch"),
                                        .version = v("2.11.0"),
                                        .build = build,
                                        .backend = Backend::Cuda,
                                        .cuda = v(cuda),
                                        .has_own_cuda = true});
}

GateVerdict judged(const Machine& machine, const char* text, const std::vector<FindingId>& ignored = {}) {
    return judge({{requirement_of(text)}, ignored}, machine, embedded_tables(), christmas_2026());
}

Outcome outcome(const Machine& machine, const char* text) { return judged(machine, text).results.at(0).outcome; }

TEST(Requirement, ASlipIsRefusedWithTheRightForm) {
    const auto refused = [](const char* text, const char* message) {
        EXPECT_THAT([&] { requirement_of(text); }, ThrowsMessage<InputError>(HasSubstr(message))) << text;
    };
    refused("gpu-memroy:8GiB", "did you mean 'gpu-memory'");
    refused("gpu-memory>=24", "gpu-memory:24GiB");
    refused("gpus>=two", "gpus:2");
    refused("gpus>=-1", "gpus:2");
    refused("gpus 2", "gpus:2");
    refused("driver>=12.4", "driver:535");
    refused("cuda<124", "cuda:12.4");
    refused("cudnn>=8900", "cudnn:9");
    EXPECT_EQ(requirement_of(" GPUs : 2 ").text, "gpus>=2");
}

TEST(Gate, ValuesAreComparedAsWritten) {
    const Machine machine = workstation();
    for (const char* met : {"gpus", "gpus:2", "gpus==2", "gpus<3", "driver>=535", "driver==550", "driver:R550",
                            "cuda:12.4", "compute-capability>=sm_80", "compute-capability==8"}) {
        EXPECT_EQ(outcome(machine, met), Outcome::Met) << met;
    }
    for (const char* unmet :
         {"gpus>2", "gpus!=2", "driver>550", "cuda>=12.6", "compute-capability:90", "nvcc", "cudnn", "jax"}) {
        EXPECT_EQ(outcome(machine, unmet), Outcome::Unmet) << unmet;
        EXPECT_EQ(status_of(judged(machine, unmet).findings), Status::Error) << unmet;
    }
}

TEST(Gate, MemoryMeetsTheSizeOnTheBoxAndNoMore) {
    const std::pair<int, int> reported_and_sold[] = {{7982, 8},     {11019, 11},  {11264, 11}, {11441, 12}, {15109, 16},
                                                     {15360, 16},   {22502, 24},  {22528, 22}, {22731, 24}, {23028, 24},
                                                     {24564, 24},   {24576, 24},  {46068, 48}, {81559, 80}, {81920, 80},
                                                     {143771, 141}, {183359, 180}};
    for (const auto& [mib, gib] : reported_and_sold) {
        Machine machine = workstation();
        machine.gpus.items[0].memory_mib = machine.gpus.items[1].memory_mib = mib;
        const auto asked = [&](const char* comparison, int amount, const char* unit) {
            return outcome(machine, ("gpu-memory" + (comparison + std::to_string(amount)) + unit).c_str());
        };
        EXPECT_EQ(asked(">=", gib, "GB"), Outcome::Met) << mib;
        EXPECT_EQ(asked("==", gib, "GiB"), Outcome::Met) << mib;
        EXPECT_EQ(asked(">", gib, "GiB"), Outcome::Unmet) << mib;
        EXPECT_EQ(asked(">=", gib + 1, "GiB"), Outcome::Unmet) << mib;
        EXPECT_EQ(asked(">=", mib, "MiB"), Outcome::Met) << mib;
        EXPECT_EQ(asked(">=", mib + 1, "MiB"), Outcome::Unmet) << mib;
    }
}

TEST(Gate, FreeMemoryIsExact) {
    const Machine machine = workstation();
    EXPECT_EQ(outcome(machine, "gpu-free-memory>=20GiB"), Outcome::Unmet);
    EXPECT_EQ(outcome(machine, "gpu-free-memory>=20000MiB"), Outcome::Met);
    EXPECT_EQ(outcome(machine, "gpu-free-memory>=20001MiB"), Outcome::Unmet);
}

TEST(Gate, OnlyVisibleGpusCountAndEachMustHold) {
    Machine machine = workstation();
    machine.gpus.items[1].memory_mib = 8192;
    EXPECT_EQ(outcome(machine, "gpu-memory:24GB"), Outcome::Unmet);
    machine.gpus.items[1].visible = false;
    EXPECT_EQ(outcome(machine, "gpu-memory:24GB"), Outcome::Met);
    EXPECT_EQ(outcome(machine, "gpus:2"), Outcome::Unmet);
}

TEST(Gate, MigInstancesStandInForTheirGpu) {
    Machine machine = workstation();
    machine.gpus.items[0].mig_mode = true;
    machine.gpus.items[0].mig_instances = {{{.memory_mib = 9984}, {.memory_mib = 9984}, {.visible = false}}, true};
    EXPECT_EQ(outcome(machine, "gpus==3"), Outcome::Met);
    EXPECT_EQ(outcome(machine, "gpu-memory:24GiB"), Outcome::Unmet);
    machine.gpus.items[0].mig_instances.complete = false;
    EXPECT_EQ(outcome(machine, "gpus==3"), Outcome::Met);
    machine.gpus.items[0].mig_instances.items.clear();
    EXPECT_EQ(outcome(machine, "gpus"), Outcome::Undecided);
}

TEST(Gate, AFrameworkMustBeAbleToRun) {
    Machine machine = workstation();
    add_torch(machine, "cu126", "12.6");
    EXPECT_EQ(outcome(machine, "pytorch:2.4"), Outcome::Met);
    EXPECT_EQ(outcome(machine, "pytorch<2.4"), Outcome::Unmet);

    machine = workstation();
    add_torch(machine, "cu130", "13.0");
    EXPECT_EQ(outcome(machine, "pytorch"), Outcome::Unmet);
    EXPECT_EQ(judged(machine, "pytorch").findings.at(0).id, FindingId::DriverTooOld);
    EXPECT_THAT(judged(machine, "gpus").findings, ::testing::Each(::testing::Field(&Finding::framework, std::nullopt)));
}

TEST(Gate, ABuildRunnerPassesOnNvccAndFailsByDefault) {
    EXPECT_EQ(status_of(judged(build_runner(), "nvcc>=12").findings), Status::Ok);
    const GateVerdict by_default = judge({}, build_runner(), embedded_tables(), christmas_2026());
    EXPECT_EQ(by_default.findings.at(0).id, FindingId::GpuNotFound);
    EXPECT_EQ(by_default.results.at(0).outcome, Outcome::Unmet);
}

TEST(Gate, WhatWasNotObservedIsUndecided) {
    for (const char* text : {"gpus", "gpu-memory:1GiB", "driver", "cuda:11", "nvcc", "cudnn", "pytorch"}) {
        EXPECT_EQ(status_of(judged(Machine(), text).findings), Status::Undecided) << text;
    }
    Machine slow = workstation();
    slow.driver.cuda_init.outcome = DriverCall::Outcome::TimedOut;
    EXPECT_EQ(status_of(judged(slow, "gpus").findings), Status::Undecided);
}

TEST(Gate, AWrongValueFailsEvenWhileTheDriverIsSlow) {
    Machine slow = workstation();
    slow.driver.cuda_init.outcome = DriverCall::Outcome::TimedOut;
    EXPECT_EQ(status_of(judged(slow, "gpus:3").findings), Status::Error);
    EXPECT_EQ(status_of(judged(slow, "gpus:2").findings), Status::Undecided);
}

TEST(Gate, AGpuThatIsOnlyNamedNeedsADriverAndMayHaveTwins) {
    Machine paste(Machine::Source::Paste);
    paste.gpus.items = {{.name = "RTX 4090", .capability = ComputeCapability{8, 9}}};
    EXPECT_EQ(outcome(paste, "gpus"), Outcome::Undecided);
    EXPECT_EQ(outcome(paste, "compute-capability:8"), Outcome::Undecided);
    EXPECT_EQ(outcome(paste, "compute-capability:9"), Outcome::Unmet);
    paste.driver.version = v("550.54.15");
    EXPECT_EQ(outcome(paste, "gpus"), Outcome::Met);
    for (const char* open : {"gpus:2", "gpus==1", "gpus==2", "gpus!=2", "gpus<4"}) {
        EXPECT_EQ(outcome(paste, open), Outcome::Undecided) << open;
    }
    paste.gpus.items[0].listed_by_driver = true;
    EXPECT_EQ(outcome(paste, "gpus==1"), Outcome::Met);
    EXPECT_EQ(outcome(paste, "gpus:2"), Outcome::Unmet);
}

TEST(Gate, VisibleDevicesLimitTheCountWhenCudaWasNotStarted) {
    const auto with_list = [](const char* list) {
        Machine machine = workstation();
        machine.driver.cuda_init = {};
        machine.variables.items = {{"CUDA_VISIBLE_DEVICES", list}};
        return machine;
    };
    EXPECT_EQ(outcome(with_list("1,0"), "gpus:2"), Outcome::Met);
    EXPECT_EQ(outcome(with_list("1"), "gpus:2"), Outcome::Unmet);
    // The UUIDs of these GPUs are not known.
    EXPECT_EQ(outcome(with_list("GPU-12ab"), "gpus"), Outcome::Undecided);
    EXPECT_EQ(outcome(with_list("GPU-12ab"), "gpu-memory:8GiB"), Outcome::Undecided);
}

TEST(Gate, ABranchAloneDoesNotDecideARelease) {
    Machine machine = workstation();
    machine.driver.version = v("550");
    EXPECT_EQ(outcome(machine, "driver:550"), Outcome::Met);
    EXPECT_EQ(outcome(machine, "driver:560.28"), Outcome::Unmet);
    EXPECT_EQ(outcome(machine, "driver:550.90"), Outcome::Undecided);
    EXPECT_EQ(outcome(machine, "driver<550.90"), Outcome::Undecided);
}

TEST(Gate, CudnnMeansTheCopyThatWillBeUsed) {
    Machine machine = workstation();
    add_torch(machine, "cu126", "12.6");
    const auto beside = [&](const char* other, const char* text) {
        const Gate gate{{requirement_of(text), requirement_of(other)}};
        return judge(gate, machine, embedded_tables(), christmas_2026()).results.at(0).outcome;
    };
    machine.cudnns.items = {{.library_version = v("9.10.2"), .origin = Origin::Pip}};
    EXPECT_EQ(outcome(machine, "cudnn:9"), Outcome::Met);
    EXPECT_EQ(beside("nvcc", "cudnn:9"), Outcome::Unmet);
    machine.cudnns.items.push_back({.library_version = v("9.14.0")});
    EXPECT_EQ(outcome(machine, "cudnn:9.14"), Outcome::Met);
    EXPECT_EQ(beside("pytorch", "cudnn:9.14"), Outcome::Unmet);
    EXPECT_EQ(beside("nvcc", "cudnn<9.14"), Outcome::Unmet);
}

TEST(Gate, AptsKeyHasNoBearingOnAGpu) {
    Machine machine = workstation();
    machine.system.outdated_apt_lists = {"/etc/apt/sources.list.d/cuda.list"};
    EXPECT_THAT(judged(machine, "gpus").findings,
                ::testing::Each(::testing::Field(&Finding::id, ::testing::Ne(FindingId::AptKeyOutdated))));
}

TEST(Gate, ARequirementThatIsStatedTwiceIsJudgedOnce) {
    const Gate gate{{requirement_of("gpus:3"), requirement_of("gpus >= 3")}};
    EXPECT_EQ(judge(gate, workstation(), embedded_tables(), christmas_2026()).results.size(), 1U);
}

TEST(Gate, WaivingTheMissingGpuLeavesAFrameworksVersionToBeChecked) {
    Machine machine = build_runner();
    add_torch(machine, "cu126", "12.6");
    EXPECT_EQ(judged(machine, "pytorch:2.4", {FindingId::GpuNotFound}).results[0].outcome, Outcome::Waived);
    EXPECT_EQ(judged(machine, "pytorch:3", {FindingId::GpuNotFound}).results[0].outcome, Outcome::Unmet);
}

TEST(Gate, WaivingAFindingDoesNotWaiveAStatedValue) {
    EXPECT_EQ(judged(build_runner(), "gpus", {FindingId::GpuNotFound}).results[0].outcome, Outcome::Waived);
    EXPECT_EQ(judged(build_runner(), "gpus:2", {FindingId::GpuNotFound}).results[0].outcome, Outcome::Unmet);
}

} // namespace
} // namespace cudacheck::testing
