#include "matrix/checks/python/loaded_libraries.hpp"

#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"

namespace cudacheck::loaded {

bool Subject::has_role(const LoadedLibrary& library, NvidiaLibrary::Role role) const {
    const NvidiaLibrary* row = situation.tables.get<LibraryTable>().by_file(library.name);
    return row != nullptr && row->role == role;
}

bool Subject::is_in_environment(const std::string& path) const {
    const Fact<PythonEnvironment>& python = situation.machine.python;
    return !path.empty() && python.is_present() &&
           any_of(python->site_folders, [&](const std::string& site) { return is_inside(path, site); });
}

const Package* Subject::wheel_of(const LoadedLibrary& library) const {
    const NvidiaLibrary* row = situation.tables.get<LibraryTable>().by_file(library.name);
    if (row == nullptr || !installed.cuda) {
        return nullptr;
    }
    return find_first(situation.machine.packages, [&](const Package& package) {
        const auto wheel = NvidiaWheel::parse(package.name);
        // Toolkit parts without a suffix are of CUDA 13 and later.
        constexpr int first_without_suffix = 13;
        const int major = installed.cuda->major();
        return wheel && wheel->part == row->wheel &&
               (wheel->cuda_major ? wheel->cuda_major == major : major >= first_without_suffix);
    });
}

Finding* Subject::told(Findings& findings, std::initializer_list<FindingId> ids) const {
    return find_first(findings, [&](const Finding& finding) {
        return finding.area == Area::Framework && finding.framework == installed.framework && has(ids, finding.id);
    });
}

void Subject::withdraw(Findings& findings, std::initializer_list<FindingId> ids) const {
    while (const Finding* wrong = told(findings, ids)) {
        findings.erase(findings.begin() + (wrong - findings.data()));
    }
}

Finding* Subject::told_of_wheel(Findings& findings, const LoadedLibrary& library) const {
    const Package* wheel = wheel_of(library);
    return find_first(findings, [&](const Finding& finding) {
        return wheel != nullptr && finding.id == FindingId::FrameworkPackageMismatch &&
               finding.subject == FindingSubject{FindingSubject::Kind::Package, wheel->name};
    });
}

} // namespace cudacheck::loaded
