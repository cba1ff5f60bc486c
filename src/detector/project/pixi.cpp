#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/login.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/tables/framework_catalog.hpp"
#include "detector/project/reading.hpp"
#include "detector/python/owners/manifest.hpp"
#include "detector/python/package_records.hpp"

#include <fmt/core.h>

namespace cudacheck::project {
namespace {

std::string conda_platform(const Platform& platform) {
    const bool is_arm = platform.arch == CpuArch::Aarch64;
    return platform.os == OsFamily::Windows ? "win-64"
           : platform.os == OsFamily::Macos ? "osx-arm64"
           : is_arm                         ? "linux-aarch64"
                                            : "linux-64";
}

void refuse_platform(Reading& reading, const SourceLine& at) {
    reading.setup.refusals.push_back(
        {Refusal::Kind::NotForPlatform, "the project", at,
         fmt::format("Its platforms do not include {}.", conda_platform(reading.platform))});
}

/// From `CHANNEL/PLATFORM/name-version-build.conda`.
void add_locked_conda_package(Reading& reading, const std::string& url, const SourceLine& at) {
    const FrameworkCatalog& catalog = catalog_of(reading.tables);
    auto package = conda_record_name(std::string(before(before(file_name(url), ".conda"), ".tar.bz2")) + ".json");
    if (package && package->name == "python") {
        reading.use_python(package->version);
    } else if (package && catalog.bears_on_cuda(package->name)) {
        package->name = catalog.name_for_pip(package->name);
        put_conda_package(reading, file_name(parent_path(parent_path(url))), *package, at);
    }
}

void read_lock(Reading& reading, const std::string& file, const std::string& environment) {
    const Document& environments = reading.files.yaml(file)["environments"];
    const Document& platforms = environments[environment]["packages"];
    if (!environments) {
        reading.leave_open(OpenPoint::Kind::Build, "the environment", {file},
                           "The lock is of a format that is not known.");
        return;
    }
    if (!environments[environment]) {
        refuse({file, environments.line}, fmt::format("it has no environment '{}'", printable(environment)));
    }
    const Document* own = find_first(
        platforms.items, [&](const Document& one) { return one.key.starts_with(conda_platform(reading.platform)); });
    if (own == nullptr) {
        refuse_platform(reading, {file, platforms.line});
        return;
    }
    Install wheels{.installer = PythonManager::Uv, .reinstalls = true, .without_dependencies = true};
    for (const Document& entry : own->items) {
        const SourceLine at{file, entry.line};
        add_locked_conda_package(reading, entry["conda"].text, at);
        if (const auto release = wheel_release(entry["pypi"].text)) {
            wheels.requirements.push_back(
                {*release, {at}, Wanted::Notation::Generated, without_logins(entry["pypi"].text), true});
        }
    }
    run_install(reading, wheels);
    reading.setup.locks.push_back(file);
}

class PixiManifest {
public:
    PixiManifest(Reading& reading, const std::string& file, const Document& root)
        : reading_(reading), file_(file), root_(root) {}

    void install(const std::string& environment) {
        const Document& named = root_["environments"][environment];
        if (!named && environment != "default") {
            refuse({file_}, fmt::format("it has no environment '{}'", printable(environment)));
        }
        const Document& workspace = root_["workspace"] ? root_["workspace"] : root_["project"];
        if (!any_of(workspace["platforms"].as_list(), [&](const Document* one) {
                return (one->is_table() ? (*one)["platform"] : *one).text == conda_platform(reading_.platform);
            })) {
            refuse_platform(reading_, {file_, workspace["platforms"].line});
            return;
        }
        // pixi solves for the driver that the file states, and not for the machine's.
        reading_.platform.driver_cuda.reset();
        std::vector<const Document*> parts;
        for (const std::string& feature : (named.is_table() ? named["features"] : named).texts()) {
            parts.push_back(&root_["feature"][feature]);
        }
        parts.push_back(named["no-default-feature"].is_true() ? &root_[""] : &root_);
        for (const Document* part : parts) {
            add_settings(*part);
        }
        add_settings(workspace);
        for (const Document* part : std::vector(parts)) {
            for (const std::string& target :
                 {conda_platform(reading_.platform), std::string(before(conda_platform(reading_.platform), "-"))}) {
                parts.push_back(&(*part)["target"][target]);
            }
        }
        for (const Document* part : parts) {
            add_conda_specs((*part)["dependencies"]);
        }
        run_conda(reading_, conda_);
        for (const Document* part : parts) {
            add_wheels((*part)["pypi-dependencies"]);
        }
        run_install(reading_, wheels_);
    }

private:
    void add_settings(const Document& part) {
        append(conda_.channels, part["channels"].texts());
        if (const auto cuda = Version::parse(part["system-requirements"]["cuda"].text)) {
            reading_.platform.driver_cuda = cuda;
        }
        for (const auto& [key, role] :
             {std::pair("index-url", IndexUse::Role::Main), {"extra-index-urls", IndexUse::Role::Extra}}) {
            for (const Document* url : part["pypi-options"][key].as_list()) {
                wheels_.indexes.push_back({role, without_logins(url->text), {{file_, url->line}, url->text}});
            }
        }
    }

    void add_conda_specs(const Document& table) {
        for (const Document& entry : table.items) {
            const std::string& version = (entry.is_table() ? entry["version"] : entry).text;
            conda_.specs.push_back({{file_, entry.line},
                                    fmt::format("{}{} {} {}", entry["channel"] ? entry["channel"].text + "::" : "",
                                                entry.key, version.empty() ? "*" : version, entry["build"].text)});
        }
    }

    void add_wheels(const Document& table) {
        for (const Document& entry : table.items) {
            const SourceLine at{file_, entry.line};
            const std::string& version = (entry.is_table() ? entry["version"] : entry).text;
            if (entry["path"]) {
                add_requirement(reading_, {at, "./" + entry["path"].text}, Wanted::Notation::Generated,
                                path_beside(file_, "."), wheels_);
            } else if (entry["url"] || entry["git"]) {
                add_requirement(reading_, {at, entry.key + " @ " + entry["url"].text}, Wanted::Notation::Generated, "",
                                wheels_);
            } else {
                wheels_.requirements.push_back(
                    {{normal_package_name(entry.key), poetry_constraint(version), join(entry["extras"].texts(), ",")},
                     {at, version},
                     Wanted::Notation::Generated,
                     without_logins(entry["index"].text)});
            }
        }
    }

    Reading& reading_;
    const std::string& file_;
    const Document& root_;
    CondaInstall conda_{.notation = Wanted::Notation::Generated};
    Install wheels_{.installer = PythonManager::Uv};
};

} // namespace

void pixi_install(Reading& reading, const std::string& folder, const std::string& environment) {
    const auto locate = [&](const char* name) { return reading.locate(path_below(folder, name)); };
    const std::string own_file = locate("pixi.toml");
    const std::string file = own_file.empty() ? locate("pyproject.toml") : own_file;
    const Document* root = file.empty()       ? nullptr
                           : own_file.empty() ? &reading.files.toml(file)["tool"]["pixi"]
                                              : &reading.files.toml(file);
    for (const Document& other : root != nullptr ? (*root)["environments"].items : std::vector<Document>()) {
        add_once(reading.setup.extras, other.key);
    }
    reading.empty_environment();
    if (const std::string lock = locate("pixi.lock"); !lock.empty()) {
        read_lock(reading, lock, environment);
    } else if (root != nullptr) {
        PixiManifest(reading, file, *root).install(environment);
    } else {
        reading.leave_open(OpenPoint::Kind::Script, "pixi", {reading.setup.file});
    }
}

} // namespace cudacheck::project
