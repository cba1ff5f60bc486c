#include "cudacheck/core/lists.hpp"
#include "cudacheck/report/matrix.hpp"
#include "cudacheck/report/page.hpp"
#include "report/matrix_words.hpp"

#include <fmt/core.h>

#include <array>

namespace cudacheck {
namespace {

using namespace matrix_words;
using Cells = std::vector<std::string>;

/// A page, and the footnotes that its marks have called for.
class MatrixSheet {
public:
    MatrixSheet(const Style& style, Platform platform) : page_(style), platform_(platform) {}

    Platform platform() const { return platform_; }
    bool verbose() const { return page_.style().verbose; }
    void title(const std::string& text) { page_.paragraph(text, 0, Colour::Bold); }
    void gap() { page_.end_line(); }
    void footnote(const std::string& text) { add_once(footnotes_, text); }

    void fact(std::string_view label, const std::string& text) {
        constexpr int column = 16;
        page_.pad_to(2).put(label).pad_to(column).wrap(text, column);
    }

    std::string marked(const std::string& text, bool weak) {
        if (weak) {
            footnote("* rests on inference or third-party reports.");
        }
        return weak ? text + "*" : text;
    }

    /// The first row is the heading.
    void table(const std::vector<Cells>& rows) {
        std::vector<int> starts{2};
        for (std::size_t column = 0; column < rows.front().size(); ++column) {
            std::size_t width = 0;
            for (const Cells& row : rows) {
                width = std::max(width, row[column].size());
            }
            starts.push_back(starts.back() + static_cast<int>(width) + 2);
        }
        for (const Cells& row : rows) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                if (!row[column].empty()) {
                    page_.pad_to(starts[column]).put(row[column], &row == rows.data() ? Colour::Dim : Colour::Plain);
                }
            }
            page_.end_line();
        }
    }

    std::string finish() {
        gap();
        for (const std::string& text : footnotes_) {
            page_.wrap(text, 2, Colour::Dim);
        }
        return page_.str();
    }

private:
    Page page_;
    Platform platform_;
    std::vector<std::string> footnotes_;
};

std::string remark_on(Suits suits) {
    constexpr std::array remarks{"",
                                 " (by minor-version compatibility)",
                                 " (made for another CUDA minor version)",
                                 " (unconfirmed)",
                                 " (only by compiling PTX at start, which can fail)",
                                 ""};
    return remarks.at(static_cast<std::size_t>(suits));
}

/// "2.14.1: cu126, cu130". Builds that suit alike share one remark.
std::string describe(MatrixSheet& sheet, const NewestRelease& release) {
    if (release.builds.empty()) {
        return "none";
    }
    std::string text = release.builds.front().build->version.str() + ": ";
    for (auto one = release.builds.begin(); one != release.builds.end(); ++one) {
        const auto next = std::next(one);
        text += sheet.marked(one->build->build, one->build->weak);
        if (next == release.builds.end()) {
            text += remark_on(one->suits);
        } else {
            text += next->suits == one->suits ? ", " : remark_on(one->suits) + "; ";
        }
    }
    return text;
}

void write_releases(MatrixSheet& sheet, const std::vector<NewestRelease>& releases, std::string_view heading) {
    sheet.gap();
    sheet.title(fmt::format("{} ({})", heading, platform_name(sheet.platform())));
    for (const NewestRelease& release : releases) {
        sheet.fact(release.framework.title(), describe(sheet, release));
    }
}

void write(MatrixSheet& sheet, const Catalogue& catalogue) {
    sheet.title(fmt::format(
        "Newest known: CUDA {}, driver R{}, cuDNN {}",
        sheet.marked(catalogue.newest_toolkit->releases.back().version.str(), catalogue.newest_toolkit->weak),
        catalogue.newest_branch->number, catalogue.newest_cudnn.prefix(3).str()));
    std::vector<Cells> rows{{"Capability", "Architecture", "Toolkit", "Driver", "cuDNN"}};
    for (const Architecture* architecture : catalogue.architectures) {
        Cells row{"", architecture->name, toolkits_of(*architecture), drivers_of(*architecture),
                  cudnns_of(*architecture)};
        const std::string capability = sheet.marked(architecture->capability.str(), architecture->weak);
        if (std::equal(row.begin() + 1, row.end(), rows.back().begin() + 1)) {
            rows.back().front() += ", " + capability;
        } else if (sheet.verbose() || architecture->last_cudnn || architecture->first_driver_branch) {
            row.front() = capability;
            rows.push_back(std::move(row));
        }
    }
    sheet.table(rows);
    write_releases(sheet, catalogue.frameworks, "Newest releases");
    sheet.footnote("For one part: cudacheck matrix --gpu GPU, --driver VERSION, --cuda VERSION or --framework SPEC");
}

void write(MatrixSheet& sheet, const GpuSupport& gpu) {
    const std::string capability = fmt::format("{} ({})", gpu.capability.str(), gpu.capability.sm());
    const std::string head = gpu.name.empty() ? "Compute capability " : gpu.name + ": compute capability ";
    if (const Architecture* architecture = gpu.architecture) {
        constexpr std::array modules{"not known", "proprietary only", "open or proprietary", "open only"};
        sheet.title(head + capability + ", " + sheet.marked(architecture->name, architecture->weak));
        sheet.fact("Toolkit", toolkits_of(*architecture));
        sheet.fact("Driver", drivers_of(*architecture));
        if (sheet.platform().os == OsFamily::Linux && !architecture->tegra) {
            sheet.fact("Modules", modules.at(static_cast<std::size_t>(architecture->open_modules)));
        }
        sheet.fact("cuDNN", cudnns_of(*architecture));
    } else {
        sheet.title(head + capability + ", newer than the tables");
    }
    write_releases(sheet, gpu.frameworks, "Newest releases that run on it");
}

void write_branch(MatrixSheet& sheet, const DriverBranch& branch) {
    constexpr std::array kinds{"", ", new features", ", production", ", long-term support"};
    const auto& latest = sheet.platform().os == OsFamily::Windows ? branch.latest_windows : branch.latest_linux;
    std::string text =
        sheet.marked(fmt::format("R{}", branch.number), branch.weak) + kinds.at(static_cast<std::size_t>(branch.kind));
    text += branch.end_of_life ? ", end of life " + branch.end_of_life->str() : "";
    sheet.fact("Branch", text + (latest ? "; newest known " + latest->str() : ""));
}

void write(MatrixSheet& sheet, const DriverSupport& driver) {
    sheet.title("Driver " + text_of(driver.reach.version) + (driver.reach.at_least ? ", newer than the tables" : ""));
    if (driver.branch != nullptr) {
        write_branch(sheet, *driver.branch);
    }
    std::string cuda = span("", text_of(driver.reach.cuda)) + (driver.reach.at_least ? " at least" : "");
    if (driver.minor_compatible_cuda) {
        cuda += "; up to " + driver.minor_compatible_cuda->str() + " by minor-version compatibility";
    }
    sheet.fact("CUDA", cuda);
    if (const auto& later = driver.forward_compatible_cuda; !later.empty()) {
        sheet.fact("cuda-compat", span(later.front().str(), later.back().str()) + ", on data-centre GPUs");
    }
    sheet.fact("GPUs", generations(driver.architectures));
    write_releases(sheet, driver.frameworks, "Newest releases that it runs");
}

void write(MatrixSheet& sheet, const ToolkitSupport& toolkit) {
    const ToolkitSeries& series = *toolkit.series;
    sheet.title(sheet.marked("CUDA " + series.cuda.str(), series.weak));
    sheet.fact("Releases", span(series.releases.front().version.str(), series.releases.back().version.str()));
    std::string driver = span(text_of(toolkit.native_driver), "");
    if (toolkit.minimum_driver && toolkit.minimum_driver < toolkit.native_driver) {
        driver += "; from " + toolkit.minimum_driver->str() + " by minor-version compatibility";
    }
    sheet.fact("Driver", driver);
    sheet.fact("GPUs", generations(toolkit.architectures));
    const bool glibc_matters = series.glibc_max && sheet.platform().os == OsFamily::Linux;
    sheet.fact("Compilers", compilers_of(series.limits, sheet.platform().os) +
                                (glibc_matters ? "; glibc up to " + text_of(series.glibc_max) : ""));
    const std::vector<Version>& cudnn = toolkit.cudnn;
    sheet.fact("cuDNN",
               cudnn.empty() ? "none known" : span(cudnn.front().prefix(3).str(), cudnn.back().prefix(3).str()));
    write_releases(sheet, toolkit.frameworks, "Newest releases for it");
}

Cells build_row(MatrixSheet& sheet, const BuildSupport& support) {
    const FrameworkBuild& build = *support.build;
    std::vector<std::string> notes;
    for (const auto& [applies, note] : {std::pair{build.is_default && !build.index.empty(), "default"},
                                        {build.libraries == FrameworkBuild::Libraries::System, "system CUDA"},
                                        {build.compiled_on_install, "compiles"},
                                        {build.unplannable, "not planned"}}) {
        if (applies) {
            notes.emplace_back(note);
        }
    }
    const std::string cudnn = build.cudnn ? build.cudnn->series().str() : "-";
    return {build.version.str(),
            sheet.marked(build.build, build.weak),
            build.cuda.size() == 1 ? build.cuda.str() + ".x" : build.cuda.str(),
            build.framework.extends_pytorch() ? range_of(build.torch) : cudnn,
            span(support.minimum_driver ? support.minimum_driver->prefix(1).str() : "", ""),
            capability_span(support.architectures),
            range_of(build.python),
            join(notes, ", ")};
}

/// What fits a screen: whole releases, and when there are too many only the newest patch of each.
std::vector<BuildSupport> shortlist(std::vector<BuildSupport> builds) {
    constexpr std::size_t room = 16;
    if (builds.size() <= room) {
        return builds;
    }
    std::vector<BuildSupport> shown;
    for (const BuildSupport& one : builds) {
        const Version& version = one.build->version;
        const Version last = shown.empty() ? Version() : shown.back().build->version;
        const std::size_t series_parts = version.major() == 0 && version.minor() == 0 ? 3 : 2;
        if (version == last || (shown.size() < room && version.prefix(series_parts) != last.prefix(series_parts))) {
            shown.push_back(one);
        }
    }
    return shown;
}

void write(MatrixSheet& sheet, const FrameworkSupport& support) {
    const Framework& framework = support.spec.framework;
    sheet.title(fmt::format("{} ({})", framework.title(), platform_name(sheet.platform())));
    if (support.builds.empty()) {
        sheet.footnote("No CUDA build of " + support.spec.str() + " is known for this platform.");
        return;
    }
    const std::vector<BuildSupport> shown = sheet.verbose() ? support.builds : shortlist(support.builds);
    std::vector<Cells> rows{{"Release", "Build", "CUDA", framework.extends_pytorch() ? "PyTorch" : "cuDNN", "Driver",
                             "GPUs", "Python", ""}};
    for (const BuildSupport& one : shown) {
        rows.push_back(build_row(sheet, one));
    }
    sheet.table(rows);
    std::vector<std::string> told;
    for (const BuildSupport& one : shown) {
        if (const FrameworkBuild& build = *one.build; !build.caveat.empty() && !has(told, build.caveat)) {
            told.push_back(build.caveat);
            sheet.footnote(fmt::format("{} {}: {}", build.version.str(), build.build, build.caveat));
        }
    }
    if (const std::size_t hidden = support.builds.size() - shown.size(); hidden > 0) {
        sheet.footnote(counted(hidden, "older build") + " left out: add -v, or name a release.");
    }
}

} // namespace

std::string matrix_text(const MatrixAnswer& answer, const Style& style) {
    MatrixSheet sheet(style, answer.platform);
    std::visit([&](const auto& support) { write(sheet, support); }, answer.support);
    sheet.footnote("From the tables of " + answer.tables_updated.str() + ".");
    return sheet.finish();
}

} // namespace cudacheck
