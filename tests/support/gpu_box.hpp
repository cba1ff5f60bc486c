#pragma once

#include "cudacheck/core/lists.hpp"
#include "cudacheck/detector/detect.hpp"
#include "cudacheck/installer/installer.hpp"
#include "cudacheck/matrix/checks/checks.hpp"
#include "matrix/rules/driver_health.hpp"
#include "support/fake_host.hpp"
#include "support/steps.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {

/// Ubuntu with one RTX 4090 and a working driver 580.95.05 that DKMS built. Each test breaks one thing.
class GpuBox : public ::testing::Test {
protected:
    static constexpr const char* slot = "/sys/bus/pci/devices/0000:01:00.0";
    static constexpr const char* modules = "/lib/modules/6.8.0-50-generic";
    static constexpr const char* libcuda = "/usr/lib/x86_64-linux-gnu/libcuda.so.1";
    static constexpr const char* rtx_4090 = "gpu 0\nname NVIDIA GeForce RTX 4090\nuuid GPU-0a1b2c3d\nbus 0000:01:00.0\n"
                                            "capability 8.9\nmemory 24564\n";

    GpuBox() {
        host.file("/etc/os-release", "NAME=\"Ubuntu\"\nID=ubuntu\nVERSION_ID=\"24.04\"\n");
        host.file("/sys/bus/pci/devices/0000:00:00.0/vendor", "0x8086\n");
        host.folder("/sys/module/ext4");
        card("0x2684");
        bind("nvidia");
        load("Open Kernel Module for x86_64  580.95.05");
        libraries("580.95.05");
        host.file(in_modules("modules.dep"), "kernel/fs/xfs/xfs.ko:\nupdates/dkms/nvidia.ko.zst:\n");
        host.file(in_modules("build/Makefile"));
        host.folder("/var/lib/dkms/nvidia/580.95.05/source");
        host.folder("/var/lib/dkms/nvidia/580.95.05/6.8.0-50-generic");
        for (const char* node : {"/dev/nvidia0", "/dev/nvidiactl", "/dev/nvidia-uvm"}) {
            host.device(node);
        }
        host.program(host.id.executable, [this](const Command& command) { return child(command.arguments.at(2)); });
    }

    static std::string in_modules(const std::string& name) { return std::string(modules) + "/" + name; }

    void card(const std::string& device_id) {
        host.file(std::string(slot) + "/vendor", "0x10de\n");
        host.file(std::string(slot) + "/class", "0x030000\n");
        host.file(std::string(slot) + "/device", device_id + "\n");
    }

    void bind(const std::string& driver) {
        host.remove(std::string(slot) + "/driver");
        if (!driver.empty()) {
            host.folder("/sys/bus/pci/drivers/" + driver);
            host.link(std::string(slot) + "/driver", "/sys/bus/pci/drivers/" + driver);
        }
    }

    void load(const std::string& banner) {
        host.file("/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX " + banner + "  Release Build\n");
        host.folder("/sys/module/nvidia_uvm");
    }

    void libraries(const std::string& version) {
        host.remove(libcuda);
        host.file("/usr/lib/x86_64-linux-gnu/libcuda.so." + version, "ELF");
        host.link(libcuda, "libcuda.so." + version);
    }

    /// The driver is installed, and its module does not run.
    void unload() {
        for (const char* path : {"/proc/driver/nvidia", "/sys/module/nvidia_uvm", "/dev"}) {
            host.remove(path);
        }
        bind("");
        nvml = "error 9 Driver Not Loaded";
        cuda_init = "error 100 no CUDA-capable device is detected";
    }

    void uninstall() {
        unload();
        host.remove("/usr/lib/x86_64-linux-gnu");
        host.remove("/var/lib/dkms");
        host.file(in_modules("modules.dep"), "kernel/drivers/video/fbdev/nvidia/nvidiafb.ko:\n");
        nvml = cuda = "no-library not found";
        cuda_init = "";
    }

    void kernel_log(const std::string& text) { host.program("/usr/bin/dmesg", text); }

    /// Each finding as "severity id", or "severity id < cause".
    std::vector<std::string> verdicts(bool quick = false) {
        machine = detect(host, embedded_tables(), {.quick = quick});
        findings = check({machine, Needs{}, embedded_tables(), host.date});
        std::vector<std::string> list;
        for (const Finding& finding : findings) {
            list.push_back(std::string(name_of(finding.severity)) + " " + std::string(name_of(finding.id)) +
                           (finding.caused_by ? " < " + std::string(name_of(*finding.caused_by)) : ""));
            EXPECT_FALSE(finding.evidence.empty()) << list.back();
            EXPECT_TRUE(finding.caused_by || !finding.remedies.empty()) << list.back();
        }
        return list;
    }

    /// Of the first finding.
    std::string evidence() const { return join(findings.at(0).evidence, " "); }
    std::string fix() const {
        std::vector<std::string> text;
        for (const Remedy& remedy : findings.at(0).remedies) {
            for (const Step& step : steps_for(remedy, {machine, {}, embedded_tables()})) {
                text.push_back(step.title);
                append(text, commands_in(step, machine.system));
            }
        }
        return join(text, "\n");
    }
    std::vector<DriverRepair> repairs() const { return driver_repairs(machine, embedded_tables()); }

    FakeHost host;
    // What the child processes report. "hang" makes one time out.
    std::string nvml = std::string("driver 580.95.05\n") + rtx_4090 + "count 1";
    std::string cuda = std::string("library ") + libcuda + "\ncuda 13000";
    std::string cuda_init = std::string(rtx_4090) + "count 1";
    Machine machine;
    Findings findings;

    ProcessResult child(const std::string& task) const {
        if (task == "nvml-library") {
            return reporting(nvml.starts_with("no-library") ? nvml : "library libnvidia-ml.so.1");
        }
        return reporting(task == "nvml" ? nvml : task == "cuda-init" ? cuda + "\n" + cuda_init : cuda);
    }

    static ProcessResult reporting(const std::string& report) {
        ProcessResult result;
        for (const std::string_view line : lines(report)) {
            result.out.append("@cudacheck ").append(line).append("\n");
            result.ending = line == "hang" ? ProcessResult::Ending::TimedOut : result.ending;
        }
        return result;
    }
};

} // namespace cudacheck::testing
