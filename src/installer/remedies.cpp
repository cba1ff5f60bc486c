#include "cudacheck/installer/installer.hpp"

#include "installer/adjust_driver.hpp"
#include "installer/environment.hpp"
#include "installer/methods.hpp"
#include "installer/python.hpp"
#include "installer/redacted_steps.hpp"
#include "installer/windows_steps.hpp"

#include <variant>

namespace cudacheck {
namespace {

/// One call for each kind of remedy.
struct RemedySteps {
    const InstallSite& site;

    Steps operator()(const remedy::Replan& /*replan*/) const { return {}; }
    Steps operator()(const remedy::Advice& advice) const { return {{.title = advice.text, .manual = true}}; }
    Steps operator()(const remedy::SetVariable& set) const {
        return {environment::change_step({.variables = {{set.name, set.value}}}, set.persist, site)};
    }
    Steps operator()(const remedy::UnsetVariable& unset) const {
        return {environment::change_step({.unset = {unset.name}}, false, site)};
    }
    Steps operator()(const remedy::EditSearchPath& edit) const {
        return {environment::change_step({.paths = {edit}}, edit.persist, site)};
    }
    Steps operator()(const remedy::AdjustDriver& adjust) const { return adjust_driver_steps(adjust, site); }
    Steps operator()(const remedy::ChangePackages& change) const { return change_packages_steps(change, site); }
    Steps operator()(const remedy::UseCompiler& use) const {
        if (site.machine.system.is_windows()) {
            return windows_steps::use_toolset(use.compiler, site);
        }
        const Toolkit* toolkit = site.machine.active_toolkit();
        return host_compiler_steps(use.compiler, toolkit == nullptr ? std::nullopt : toolkit->version, site);
    }
    Steps operator()(const remedy::InstallSystemPart& install) const {
        const bool is_zlib = install.part == remedy::InstallSystemPart::Part::Zlib;
        return is_zlib && site.machine.system.is_windows() ? windows_steps::add_zlibwapi(site)
                                                           : system_part_steps(install, site);
    }
    Steps operator()(const remedy::AddVsIntegration& add) const { return {windows_steps::add_vs_integration(add)}; }
    Steps operator()(const remedy::ExtendWatchdog& extend) const {
        return {windows_steps::extend_watchdog(extend, site)};
    }
    Steps operator()(const remedy::UpdateTables& /*update*/) const {
        return {{.title = "Fetch the newest tables", .commands = {"cudacheck update"}}};
    }
    Steps operator()(const remedy::RepairDriver& repair) const { return repair_driver_steps({repair.repair}, site); }
    Steps operator()(const remedy::RemoveDriver& removal) const { return remove_driver_steps(removal, site); }
    Steps operator()(const remedy::RefreshAptKey& refresh) const { return refresh_apt_key_steps(refresh, site); }
};

} // namespace

Steps steps_for(const Remedy& remedy, const InstallSite& site) {
    return without_redacted_commands(std::visit(RemedySteps{site}, remedy));
}

} // namespace cudacheck
