#include "matrix/checks/severity.hpp"
#include "matrix/checks/software_checks.hpp"

#include "cudacheck/core/lists.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

std::string platform_words(const PythonFault& fault) {
    constexpr auto families = spelled("Linux", "Windows", "macOS");
    std::vector<std::string> parts;
    if (fault.family) {
        parts.emplace_back(families[static_cast<std::size_t>(*fault.family)]);
    }
    if (fault.arch && fault.arch != CpuArch::Other) {
        parts.emplace_back(name_of(*fault.arch));
    }
    return parts.empty() ? "another CPU" : join(parts, " on ");
}

void describe_fault(const PythonEnvironment& python, Finding& finding) {
    const PythonFault& fault = *python.fault;
    const std::string packages = fault.package.empty() ? "Its packages were" : fault.package + " was";
    const auto series = [](const std::optional<Version>& version) {
        return version ? "Python " + version->series().str() : "another Python";
    };
    switch (fault.kind) {
    case PythonFault::Kind::InterpreterGone:
        finding.summary = "the environment's interpreter is gone";
        finding.evidence = {
            fmt::format("{}, or the Python that it was made from, no longer exists.", python.executable)};
        break;
    case PythonFault::Kind::InterpreterUnusable:
        finding.summary = "the environment's interpreter cannot run here";
        finding.evidence = {
            fmt::format("{} {}.", python.executable,
                        fault.arch ? "is built for " + platform_words(fault) : "is damaged, or may not be executed")};
        break;
    case PythonFault::Kind::OtherPython:
        finding.summary = "the environment's packages are for another Python";
        finding.evidence = {fmt::format("{} installed for {}, and {} is {}, so the import will fail.", packages,
                                        series(fault.python), python.executable, series(python.version))};
        break;
    case PythonFault::Kind::OtherPlatform:
        finding.summary = "the environment's packages are for another kind of machine";
        finding.evidence = {fmt::format("{} built for {}, so the import will fail.", packages, platform_words(fault))};
        break;
    }
}

remedy::Advice remake_advice(const PythonEnvironment& python) {
    if (python.manifest) {
        const char* commands = python.manager == PythonManager::Uv ? "`uv sync --reinstall`"
                               : python.manager == PythonManager::Poetry
                                   ? "`poetry env remove --all` and `poetry install`"
                                   : "`pixi reinstall`";
        return {fmt::format("Run {} in {}", commands, python.project)};
    }
    const bool is_conda = python.kind == PythonEnvironment::Kind::Conda;
    if (is_conda && python.fault->kind == PythonFault::Kind::InterpreterGone) {
        return {"Put it back with `conda install --force-reinstall python` in that environment"};
    }
    return {fmt::format("Make a new environment with `{}`, and install the packages there",
                        is_conda ? "conda create --name NEW python" : "python3 -m venv NEW")};
}

} // namespace

void check_python(const Situation& situation, Findings& findings) {
    const Machine& machine = situation.machine;
    if (!machine.python.is_present() || !machine.python->fault) {
        return;
    }
    const bool matters =
        machine.python->was_chosen() || !machine.frameworks.items.empty() || !situation.needs.frameworks.empty();
    Finding finding{.id = FindingId::PythonBroken,
                    .severity = matters ? Severity::Error : Severity::Warning,
                    .area = Area::Framework,
                    .remedies = {remake_advice(*machine.python)}};
    describe_fault(*machine.python, finding);
    findings.push_back(std::move(finding));
}

} // namespace cudacheck
