#include "installer/shell.hpp"

#include "cudacheck/core/text.hpp"

#include <fmt/core.h>

#include <utility>

namespace cudacheck::shell {
namespace {

// fetch FILE URL [CHECKER CHECKSUM]. A file that fails its check is set aside, so that the next run fetches it anew.
constexpr std::string_view fetch_function =
    R"(fetch() { if [ ! -f "$1" ]; then )"
    R"(curl -fL --netrc-optional --retry 3 -C - -o "$1.part" "$2" || wget -c -O "$1.part" "$2" || )"
    R"({ echo "Neither curl nor wget could fetch $2" >&2; return 1; }; mv "$1.part" "$1"; fi; )"
    R"([ $# = 2 ] || echo "$4  $1" | "$3" -c - || { mv --backup=numbered "$1" "$1.bad"; return 1; }; })";

std::string posix_line(const Download& download) {
    std::string line = fmt::format("fetch {} {}", quote(download.file), quote(download.url));
    if (!download.sha256.empty()) {
        line += " sha256sum " + quote(download.sha256);
    } else if (!download.md5.empty()) {
        line += " md5sum " + quote(download.md5);
    }
    return line;
}

std::string windows_line(const Download& download) {
    const std::string file = quote_powershell(download.file);
    std::string script =
        fmt::format("if (-not (Test-Path {0})) {{ curl.exe -fL --netrc-optional --retry 3 -C - -o {1} {2}; {3}; "
                    "Move-Item {1} {0} }}",
                    file, quote_powershell(download.file + ".part"), quote_powershell(download.url), exit_on_failure);
    const bool strong = !download.sha256.empty();
    if (download.has_checksum()) {
        script +=
            fmt::format("; if ((Get-FileHash {0} -Algorithm {1}).Hash -ne {2}) {{ Move-Item -Force {0} {3}; "
                        "throw 'The checksum is wrong.' }}",
                        file, strong ? "SHA256" : "MD5", quote_powershell(strong ? download.sha256 : download.md5),
                        quote_powershell(download.file + ".bad"));
    }
    return powershell(script);
}

} // namespace

std::string mirrored(const std::string& url, const InstallOptions& options) {
    const std::string_view address = after(url, "://").value_or("");
    const std::string_view host = before(address, "/");
    if (options.mirror.empty() || !host.ends_with(".nvidia.com")) {
        return url;
    }
    const std::string root = without_final_slashes(options.mirror);
    return root + std::string(address.substr(host.size()));
}

Step download_step(const std::string& title, std::vector<Download> downloads, const InstallSite& site) {
    const bool windows = site.machine.system.is_windows();
    Step step{.title = title};
    if (!windows) {
        step.commands.emplace_back(fetch_function);
    }
    std::vector<std::string> unchecked;
    for (Download& download : downloads) {
        download.url = mirrored(download.url, site.options);
        step.commands.push_back(windows ? windows_line(download) : posix_line(download));
        if (!download.has_checksum()) {
            unchecked.push_back(download.file);
        }
    }
    if (!unchecked.empty()) {
        step.note = fmt::format("No checksum is known for {}.", join_prose(unchecked));
    }
    step.downloads = std::move(downloads);
    return step;
}

} // namespace cudacheck::shell
