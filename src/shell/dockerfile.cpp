#include "cudacheck/core/lists.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

Lines env_lines(const action::ChangeVariables& change) {
    Lines lines;
    for (const auto& [name, value] : change.set) {
        lines.push_back(fmt::format("ENV {}={}", name, quote(value)));
    }
    for (const auto& path : change.paths) {
        lines.push_back(fmt::format("ENV {0}={1}:${0}", path.variable, quote(join(path.prepend, ":"))));
    }
    return lines;
}

/// One layer for each step.
Lines layer_lines(const Step& step, const ImageRecipe& image) {
    Lines lines;
    Lines commands;
    bool uses_apt = false;
    bool needs_login = false;
    for (const Action& action : step.actions) {
        if (const auto* change = action.get<action::ChangeVariables>()) {
            append(lines, env_lines(*change));
            continue;
        }
        append(commands, write_action(action, Writer::for_scripts(image.system)).commands);
        uses_apt = uses_apt || action.get<action::SystemPackages>() != nullptr;
        needs_login = needs_login || (image.index_needs_login && action.get<action::PythonPackages>() != nullptr);
    }
    if (uses_apt) {
        commands.emplace_back("rm -rf /var/lib/apt/lists/*");
    }
    if (!commands.empty()) {
        // A secret mount leaves nothing in the image.
        lines.push_back(fmt::format("RUN {}{}", needs_login ? "--mount=type=secret,id=netrc,target=/root/.netrc " : "",
                                    join(commands, " && ")));
    }
    return lines;
}

Lines dockerfile_lines(const ImageRecipe& image) {
    Lines lines{fmt::format("# Minimum driver on the host: {}. Building needs no GPU.",
                            image.minimum_driver ? image.minimum_driver->str() : "not known"),
                "FROM " + image.base};
    if (image.outruns_driver) {
        append(lines, {"# The host runs this CUDA by minor-version compatibility, which the image would refuse.",
                       "ENV NVIDIA_DISABLE_REQUIRE=1"});
    }
    if (image.index_needs_login) {
        lines.emplace_back("# The index needs a login: docker build --secret id=netrc,src=$HOME/.netrc");
    }
    for (const Step& step : image.steps) {
        append(lines, layer_lines(step, image));
    }
    return lines;
}

} // namespace

std::string dockerfile(const ImageRecipe& image) { return join(dockerfile_lines(image), "\n") + "\n"; }

Fragment write(const action::WriteDockerfile& file, const Writer& writer) {
    return write(action::WriteFile{file.path, dockerfile_lines(file.image), action::WriteFile::Mode::KeepEarlier},
                 writer);
}

} // namespace cudacheck::shell
