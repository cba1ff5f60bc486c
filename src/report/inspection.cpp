#include "cudacheck/report/inspection.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/diagnosis.hpp"

#include <fmt/core.h>

namespace cudacheck {
namespace {

using Kind = BinaryVerdict::Kind;
using Object = JsonObject;

constexpr int value_column = 10;

std::vector<std::string> sass_names(const GpuCode& code) {
    std::vector<std::string> names;
    for (const GpuTarget& target : code.sass) {
        names.push_back(target.sass_name());
    }
    return names;
}

std::vector<std::string> ptx_names(const GpuCode& code) {
    std::vector<std::string> names;
    for (const GpuTarget& target : code.ptx) {
        names.push_back(target.ptx_name());
    }
    return names;
}

void write_field(Page& page, std::string_view label, const std::string& value) {
    page.pad_to(2).put(label, Colour::Dim).pad_to(value_column).wrap(value, value_column);
}

void write_code(Page& page, const BinaryReport& file) {
    const GpuBinary& binary = file.binary;
    if (binary.groups.empty()) {
        page.paragraph("no GPU kernels", 2, Colour::Dim);
        return;
    }
    write_field(page, "SASS", binary.code.sass.empty() ? "none" : join(sass_names(binary.code), " "));
    write_field(page, "PTX",
                binary.ptx_version
                    ? fmt::format("{} (PTX {})", join(ptx_names(binary.code), " "), binary.ptx_version->str())
                    : "none");
    for (const FatbinGroup& group : page.style().verbose ? binary.groups : std::vector<FatbinGroup>()) {
        std::vector<std::string> names = sass_names(group.code);
        append(names, ptx_names(group.code));
        page.pad_to(value_column)
            .wrap(fmt::format("{} with {}", counted(group.count, "fatbin"), join(names, " ")), value_column + 2,
                  Colour::Dim);
    }
}

void write_verdict_line(Page& page, const Gpu& gpu, const BinaryVerdict& verdict) {
    std::string words = verdict.fails() ? "cannot run" : "not known";
    Colour colour = verdict.fails() ? Colour::Red : Colour::Yellow;
    if (verdict.kind == Kind::Native || verdict.kind == Kind::Jit) {
        words = verdict.kind == Kind::Native ? "runs natively" : "runs by JIT";
        colour = Colour::Green;
    }
    const std::string name =
        gpu.name.empty() ? gpu.capability->sm() : fmt::format("{} ({})", gpu.label(), gpu.capability->str());
    page.pad_to(2).put(name + ": ").put(words, colour);
    if (verdict.reason.empty()) {
        page.end_line();
    } else {
        page.put(colour == Colour::Green ? "; " : ": ").wrap(verdict.reason, 4);
    }
}

void write_file(Page& page, const JudgedFile& judged, const std::vector<Gpu>& gpus) {
    const BinaryReport& file = judged.file;
    page.put(file.path, Colour::Bold).end_line();
    write_code(page, file);
    if (file.cuda) {
        write_field(page, "CUDA", file.cuda->str());
    }
    if (!file.cuda_libraries.empty()) {
        write_field(page, "Needs", join(file.cuda_libraries, " "));
    }
    for (std::size_t index = 0; index < judged.verdicts.size(); ++index) {
        write_verdict_line(page, gpus[index], judged.verdicts[index]);
    }
}

Object file_json(const JudgedFile& judged, const std::vector<Gpu>& gpus) {
    const BinaryReport& file = judged.file;
    JsonArray fatbins;
    for (const FatbinGroup& group : file.binary.groups) {
        fatbins.emplace_back(
            Object{{"count", group.count}, {"sass", sass_names(group.code)}, {"ptx", ptx_names(group.code)}});
    }
    JsonArray verdicts;
    for (std::size_t index = 0; index < judged.verdicts.size(); ++index) {
        const BinaryVerdict& verdict = judged.verdicts[index];
        verdicts.emplace_back(Object{{"name", gpus[index].name.empty() ? Json() : Json(gpus[index].name)},
                                     {"compute_capability", gpus[index].capability->str()},
                                     {"verdict", verdict.kind},
                                     {"reason", verdict.reason.empty() ? Json() : Json(verdict.reason)}});
    }
    return {{"path", file.path},
            {"format", file.binary.format},
            {"sass", sass_names(file.binary.code)},
            {"ptx", ptx_names(file.binary.code)},
            {"ptx_version", file.binary.ptx_version},
            {"cuda", file.cuda},
            {"needs", file.cuda_libraries},
            {"nvidia_library", file.is_nvidias},
            {"fatbins", std::move(fatbins)},
            {"gpus", std::move(verdicts)}};
}

} // namespace

std::string inspection_text(const Inspection& inspection, const Style& style) {
    Page page(style);
    for (const JudgedFile& file : inspection.files) {
        write_file(page.str().empty() ? page : page.end_line(), file, inspection.gpus);
    }
    if (inspection.files.empty()) {
        page.paragraph("No file there holds GPU code or needs one of NVIDIA's libraries.");
    }
    for (const SkippedFile& skipped : inspection.skipped) {
        (&skipped == inspection.skipped.data() ? page.end_line() : page)
            .paragraph(fmt::format("Skipped {}: {}", skipped.path, skipped.reason), 0, Colour::Yellow);
    }
    if (!any_of(inspection.files, [](const JudgedFile& judged) { return !judged.file.binary.groups.empty(); })) {
        return page.str();
    }
    if (inspection.gpus.empty()) {
        page.end_line().paragraph("No GPU was found here to judge against. Name one with --gpu.");
    } else {
        write_findings(page, inspection.findings, inspection.system);
        write_verdict(page, inspection.findings);
    }
    return page.str();
}

std::string inspection_json(const Inspection& inspection) {
    JsonArray files;
    for (const JudgedFile& file : inspection.files) {
        files.emplace_back(file_json(file, inspection.gpus));
    }
    JsonArray skipped;
    for (const SkippedFile& file : inspection.skipped) {
        skipped.emplace_back(Object{{"path", file.path}, {"reason", file.reason}});
    }
    return json_text(Object{{"schema", 1},
                            {"status", inspection.status},
                            {"files", std::move(files)},
                            {"skipped", std::move(skipped)},
                            {"findings", findings_json(inspection.findings, inspection.system)}});
}

} // namespace cudacheck
