#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/may_run.hpp"
#include "cudacheck/model/driver_codes.hpp"
#include "detector/gpu/driver_answer.hpp"
#include "detector/gpu/nvidia_smi_text.hpp"
#include "detector/windows/places.hpp"

#include <chrono>

namespace cudacheck {
namespace {

using Outcome = DriverCall::Outcome;

/// Several runs of one nvidia-smi, under one deadline.
class SmiSession {
public:
    SmiSession(const ProbeInput& input, std::string program) : input_(input), program_(std::move(program)) {}

    const SmiReport& report() const { return report_; }
    /// The driver has failed or hangs, so another run would fail too.
    bool is_over() const { return report_.failure || last_.ending == ProcessResult::Ending::TimedOut; }

    /// `header` is put before the output, which may lack its own CSV header.
    void ask(std::vector<std::string> arguments, const std::string& header = "") {
        if (is_over()) {
            return;
        }
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
        arguments.insert(arguments.begin(), program_);
        Command command{std::move(arguments), std::max(input_.options.timeout_seconds - spent.count(), 0.0)};
        command.output_limit = std::size_t{1} << 20U;
        last_ = input_.host.run(command);
        if (last_.ending != ProcessResult::Ending::TooMuchOutput) {
            transcript_ += header + "\n" + last_.out + "\n\n" + last_.err + "\n\n";
            report_ = parse_nvidia_smi(transcript_);
        }
    }

    /// An older nvidia-smi refuses a whole query for one field that it does not know, and names that field.
    void query(std::vector<std::string> fields) {
        while (!fields.empty() && !is_over()) {
            ask({"--query-gpu=" + join(fields, ","), "--format=csv"}, join(fields, ", "));
            const std::string said = last_.out + last_.err;
            const std::string_view refused = before(after(said, "Field \"").value_or(""), "\"");
            if (std::erase(fields, refused) == 0) {
                return;
            }
        }
    }

    DriverCall outcome() const {
        if (!report_.gpus.empty()) {
            return {Outcome::Succeeded};
        }
        if (report_.failure) {
            return *report_.failure;
        }
        DriverCall call = broken_call("nvidia-smi", last_);
        // Its manual gives these exit statuses the meanings that NVML does.
        const auto shared_codes = {nvml_code::no_permission, nvml_code::driver_not_loaded, nvml_code::gpu_lost};
        if (last_.ending == ProcessResult::Ending::Exited && has(shared_codes, last_.code)) {
            call.code = last_.code;
        }
        return call;
    }

private:
    const ProbeInput& input_;
    std::string program_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::string transcript_;
    ProcessResult last_;
    SmiReport report_;
};

} // namespace

std::optional<std::string> find_nvidia_smi(const Host& host) {
    const auto is_usable = [&](const std::string& path) { return host.is_file(path) && may_run(host, path); };
    // Under WSL a Linux driver's nvidia-smi may come first on PATH, and cannot work.
    if (const char* wsl = "/usr/lib/wsl/lib/nvidia-smi"; !host.is_windows() && is_usable(wsl)) {
        return wsl;
    }
    if (auto found = host.which("nvidia-smi")) {
        return found;
    }
    std::vector<std::string> places = {"/usr/local/nvidia/bin/nvidia-smi"};
    if (host.is_windows()) {
        places = {join_path(windows::system32(host), "nvidia-smi.exe"),
                  join_path(windows::program_files(host), "NVIDIA Corporation/NVSMI/nvidia-smi.exe")};
    }
    const std::string* found = find_first(places, is_usable);
    return found != nullptr ? std::optional(*found) : std::nullopt;
}

DriverAnswer ask_nvidia_smi(const ProbeInput& input) {
    const auto program = find_nvidia_smi(input.host);
    if (!program) {
        return {{Outcome::NoLibrary, std::nullopt, no_nvidia_smi}};
    }
    SmiSession smi(input, *program);
    const auto lacks = [&](auto missing) { return smi.report().gpus.empty() || any_of(smi.report().gpus, missing); };
    smi.query({"index", "name", "uuid", "pci.bus_id", "pci.device_id", "driver_version", "compute_cap", "memory.total",
               "memory.free", "compute_mode", "display_active", "mig.mode.current"});
    if (smi.report().gpus.empty()) {
        smi.query({"name", "driver_version", "memory.total", "compute_cap"});
    }
    // Only the table tells the driver's CUDA version and the processes.
    smi.ask({});
    if (lacks([](const Gpu& gpu) { return gpu.uuid.empty() || gpu.mig_mode.is(true); })) {
        smi.ask({"-L"});
    }
    if (!smi.report().driver || lacks([](const Gpu& gpu) { return !gpu.memory_mib; })) {
        smi.ask({"-q"});
    }
    const SmiReport& report = smi.report();
    return {smi.outcome(), *program, report.driver, report.cuda, report.gpus};
}

} // namespace cudacheck
