#include "cli/shared_options.hpp"
#include "cudacheck/app/preflight.hpp"
#include "cudacheck/app/public_diagnosis.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "cudacheck/report/ci.hpp"
#include "cudacheck/report/diagnosis.hpp"

namespace cudacheck::cli {
namespace {

std::string public_markdown(const Diagnosis& diagnosis, const Invocation& invocation) {
    return diagnosis_markdown(public_diagnosis(invocation.context, diagnosis));
}

std::string render_diagnosis(const Diagnosis& diagnosis, const Invocation& invocation, bool strict) {
    switch (invocation.format) {
    case Format::Json:
        return diagnosis_json(diagnosis);
    case Format::Markdown:
        return public_markdown(diagnosis, invocation);
    case Format::Junit:
        return diagnosis_junit(diagnosis, strict);
    case Format::Github:
        return github_annotations(diagnosis);
    case Format::Prometheus:
        return diagnosis_prometheus(diagnosis, strict);
    default:
        return diagnosis_text(diagnosis, invocation.style);
    }
}

/// A failure here is told, and leaves the verdict's exit status alone.
void add_to_github_file(const Invocation& invocation, const char* variable, const auto& content) {
    if (const std::string path = invocation.context.host.variable(variable).value_or(""); !path.empty()) {
        if (const auto written = make_native_writable_host()->append(path, content()); !written) {
            tell_user("cannot write " + written.error().message);
        }
    }
}

} // namespace

std::vector<Format> diagnosis_formats() {
    return {Format::Markdown, Format::Junit, Format::Github, Format::Prometheus};
}

Exit exit_for(Status status, bool strict) {
    if (status == Status::Undecided) {
        return Exit::Undecided;
    }
    return status == Status::Error || (status == Status::Warning && strict) ? Exit::Failed : Exit::Ok;
}

Exit report_diagnosis(const Diagnosis& diagnosis, const Invocation& invocation, bool strict) {
    invocation.emit(render_diagnosis(diagnosis, invocation, strict));
    if (invocation.writes_file()) {
        static_cast<void>(write_stream(Stream::Output, diagnosis_text(diagnosis, invocation.terminal_style)));
    }
    if (invocation.format == Format::Github) {
        add_to_github_file(invocation, "GITHUB_STEP_SUMMARY", [&] { return public_markdown(diagnosis, invocation); });
        add_to_github_file(invocation, "GITHUB_OUTPUT", [&] {
            return github_outputs(diagnosis, matching_torch_index(invocation.context, diagnosis.machine));
        });
    }
    return exit_for(diagnosis.status, strict);
}

} // namespace cudacheck::cli
