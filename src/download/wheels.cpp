#include "cudacheck/download/wheels.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/download/login_file.hpp"
#include "cudacheck/host/side_job.hpp"
#include "download/progress.hpp"

#include <fmt/core.h>

#include <chrono>

namespace cudacheck {
namespace {

using Words = std::vector<std::string>;
using Stage = FetchProgress::Stage;

// `-m pip` would run a `pip.py` in the working folder.
constexpr std::string_view safe_start = "import sys; sys.path[:] = filter(None, sys.path); import runpy; ";
constexpr std::string_view start_pip = "runpy.run_module('pip', run_name='__main__', alter_sys=True)";

// pip's --platform chooses files, but conditions such as `platform_system == "Linux"` would still be judged for the
// Python that runs it. This runs pip with the target's answers, which are its first argument.
constexpr std::string_view pip_as_target =
    "from pip._vendor.packaging import markers; own = markers.default_environment; "
    "target = dict(pair.split('=') for pair in sys.argv.pop(1).split(',')); "
    "markers.default_environment = lambda: dict(own(), **target); ";

std::string pip_program(std::string_view preparation = "") {
    return fmt::format("{}{}{}", safe_start, preparation, start_pip);
}

std::string machine_name(const System& system) {
    const bool is_arm = system.arch == CpuArch::Aarch64;
    if (system.is_windows()) {
        return is_arm ? "ARM64" : "AMD64";
    }
    return is_arm ? "aarch64" : "x86_64";
}

/// Best first.
Words platform_tags(const System& system) {
    const std::string machine = lowercase(machine_name(system));
    if (system.is_windows()) {
        return {"win_" + machine};
    }
    // Where the target's glibc is not known: that of RHEL 8, the oldest system that current wheels serve.
    constexpr int usual_glibc_minor = 28;
    Words tags;
    for (int minor = system.glibc.is_present() ? system.glibc->minor() : usual_glibc_minor; minor >= 5; --minor) {
        tags.push_back(fmt::format("manylinux_2_{}_{}", minor, machine));
    }
    append(tags, {"manylinux2014_" + machine, "linux_" + machine});
    return tags;
}

std::string markers_of(const System& system, const std::optional<Version>& python) {
    std::string markers = system.is_windows() ? "os_name=nt,sys_platform=win32,platform_system=Windows"
                                              : "os_name=posix,sys_platform=linux,platform_system=Linux";
    markers += ",platform_machine=" + machine_name(system);
    if (python) {
        markers += fmt::format(",python_version={0}.{1},python_full_version={0}.{1}.{2}", python->major(),
                               python->minor(), python->patch());
    }
    return markers;
}

bool has_pip(const Host& host, const std::string& python) {
    return host.run({.arguments = {python, "-c", pip_program(), "--version"}, .timeout_seconds = 60}).succeeded();
}

/// The words up to and including `download`, with the flags that choose the target's wheels.
Result<Words> pip_download(const Host& host, const Machine& target) {
    const PythonEnvironment python = target.python.is_present() ? *target.python : PythonEnvironment();
    const bool is_this_machine =
        target.source == Machine::Source::Live && target.system.arch.value_or(CpuArch::Other) == host.identity().arch;
    if (is_this_machine && !python.executable.empty() && python.was_chosen() && has_pip(host, python.executable)) {
        return Words{python.executable, "-c", pip_program(), "download"};
    }
    if (!python.version && !is_this_machine) {
        return Error{"wheels are made for one Python, and the target's is not known; give --python-version"};
    }
    for (const char* name : {"python3", "python", "py"}) {
        const std::optional<std::string> runner = host.which(name);
        if (!runner || !has_pip(host, *runner)) {
            continue;
        }
        Words words{*runner, "-c", pip_program(pip_as_target), markers_of(target.system, python.version), "download"};
        if (python.version) {
            append(words, {"--python-version", python.version->series().str()});
        }
        for (const std::string& tag : platform_tags(target.system)) {
            append(words, {"--platform", tag});
        }
        return words;
    }
    return Error{"wheels are fetched by pip, and no Python on PATH has it"};
}

std::int64_t bytes_below(const Host& host, const std::string& path, int levels) {
    const FileInfo info = host.stat(path).value_or({});
    if (info.kind != FileInfo::Kind::Folder) {
        return static_cast<std::int64_t>(info.size);
    }
    std::int64_t bytes = 0;
    for (const std::string& child : levels > 0 ? host.children(path) : Words()) {
        // Beside each download, pip keeps a second copy for its cache.
        bytes += file_name(child).starts_with("tmp") ? 0 : bytes_below(host, child, levels - 1);
    }
    return bytes;
}

std::string complaint_of(const ProcessResult& result) {
    const std::vector<std::string_view> all = lines(trim(result.err));
    Words errors;
    for (const std::string_view line : all) {
        if (line.starts_with("ERROR")) {
            constexpr std::size_t longest = 300;
            errors.emplace_back(line.substr(0, longest));
        }
    }
    if (errors.empty()) {
        return all.empty() ? "it " + result.problem() : std::string(all.back());
    }
    return join(errors, " ");
}

/// pip gathers its files in `scratch`, where their growth shows how far it is.
Result<Done> run_pip(const Host& host, Words words, const std::string& scratch, const LoginFile& logins,
                     Progress& progress) {
    constexpr double a_week = 7 * 86400;
    constexpr int pip_levels = 2;
    Command command{.arguments = std::move(words),
                    .timeout_seconds = a_week,
                    .environment = {{"TMPDIR", scratch}, {"TEMP", scratch}, {"TMP", scratch}}};
    logins.add_to(command.environment);
    SideJob<ProcessResult> running([&] { return host.run(command); });
    std::int64_t bytes = 0;
    while (!running.ends_within(std::chrono::milliseconds(250))) {
        bytes = std::max(bytes, bytes_below(host, scratch, pip_levels));
        progress.report(Stage::Receiving, bytes, std::nullopt);
    }
    const ProcessResult result = running.get();
    if (!result.succeeded()) {
        progress.report(Stage::Failed, bytes, std::nullopt);
        return Error{complaint_of(result)};
    }
    return Done{};
}

Result<Done> run_requests(const Host& host, WritableHost& disk, const WheelSet& wheels, const InstallSite& site,
                          const Words& pip, const std::string& folder, const std::string& scratch,
                          const FetchOptions& options) {
    std::size_t number = 0;
    for (const WheelRequest& request : wheels.requests) {
        Words words = pip;
        append(words, request.requirements);
        append(words, request.flags);
        // What an earlier request fetched, such as a build of PyTorch, serves the later ones.
        append(words, {"--only-binary=:all:", "--dest", folder, "--find-links", folder, "--progress-bar", "off",
                       "--no-input", "--disable-pip-version-check"});
        if (options.stall_seconds) {
            append(words, {"--timeout", fmt::format("{}", *options.stall_seconds)});
        }
        const std::string title = "wheels of " + request.title;
        Progress progress(options, title, ++number, wheels.requests.size());
        const std::int64_t before = bytes_below(host, folder, 1);
        const LoginFile login_file(host, disk, site, {request.index});
        if (const Result<Done> ran = run_pip(host, std::move(words), scratch, login_file, progress); !ran) {
            return Error{fmt::format("pip could not fetch the {}: {}", title, ran.error().message)};
        }
        const std::int64_t after = bytes_below(host, folder, 1);
        progress.report(after > before ? Stage::Done : Stage::AlreadyThere, after > before ? after - before : after,
                        std::nullopt);
    }
    return Done{};
}

/// Written last into a folder of wheels: what they were fetched for, then each one's size and name.
constexpr const char* contents_file = "contents.txt";

Words purpose_lines(const WheelSet& wheels, const Machine& target) {
    const std::optional<Version> python = target.python_version();
    Words purposes{fmt::format("for {} {} Python {}", name_of(family_of(target.system)),
                               name_of(arch_of(target.system)), python ? python->series().str() : "")};
    for (const WheelRequest& request : wheels.requests) {
        for (const std::string& requirement : request.requirements) {
            purposes.push_back("for " + requirement);
        }
    }
    return purposes;
}

std::string file_line(const Host& host, const std::string& folder, std::string_view name) {
    return fmt::format("{} {}", host.stat(join_path(folder, name)).value_or({}).size, name);
}

} // namespace

bool holds_wheels(const Host& host, const WheelSet& wheels, const Machine& target, const std::string& folder) {
    const std::string place = join_path(folder, wheels.folder);
    const std::string text = host.read(join_path(place, contents_file)).value_or("");
    const std::vector<std::string_view> listed = lines(text);
    return all_of(purpose_lines(wheels, target), [&](const std::string& line) { return has(listed, line); }) &&
           all_of(listed, [&](std::string_view line) {
               return !line.ends_with(".whl") || line == file_line(host, place, after(line, " ").value_or(""));
           });
}

Result<Words> fetch_wheels(const Host& host, WritableHost& disk, const WheelSet& wheels, const InstallSite& site,
                           const std::string& folder, const FetchOptions& options) {
    if (wheels.requests.empty()) {
        return Words();
    }
    const Result<Words> pip = pip_download(host, site.machine);
    if (!pip) {
        return pip.error();
    }
    const std::string destination = join_path(folder, wheels.folder);
    // The system's temporary folder is often too small for gigabytes of wheels.
    const std::string scratch = destination + ".part";
    const std::string lock_path = destination + ".lock";
    const auto lock = disk.lock(lock_path);
    if (!lock || !*lock) {
        return Error{lock ? "another cudacheck is downloading " + destination : "cannot write " + lock.error().message};
    }
    static_cast<void>(disk.remove(scratch));
    for (const std::string& path : {destination, scratch}) {
        if (const Result<Done> made = disk.make_folder(path); !made) {
            return Error{"cannot make the folder " + made.error().message};
        }
    }
    const Result<Done> ran = run_requests(host, disk, wheels, site, *pip, destination, scratch, options);
    static_cast<void>(disk.remove(scratch));
    static_cast<void>(disk.remove(lock_path));
    if (!ran) {
        return ran.error();
    }
    Words paths;
    Words contents = purpose_lines(wheels, site.machine);
    for (const std::string& name : host.list(destination).value_or({})) {
        if (name.ends_with(".whl")) {
            paths.push_back(join_path(wheels.folder, name));
            contents.push_back(file_line(host, destination, name));
        }
    }
    const Result<Done> written = disk.write(join_path(destination, contents_file), join(contents, "\n") + "\n");
    return written ? Result<Words>(paths) : Error{"cannot write " + written.error().message};
}

} // namespace cudacheck
