#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "shell/writer.hpp"

#include <fmt/core.h>

namespace cudacheck::shell {
namespace {

bool is_strong(const Download& download) { return !download.sha256.empty(); }

const std::string& checksum_of(const Download& download) {
    return is_strong(download) ? download.sha256 : download.md5;
}

const char* checker_of(const Download& download) { return is_strong(download) ? "sha256sum" : "md5sum"; }

std::string has_wrong_hash(const Download& download, const std::string& file) {
    return fmt::format("(Get-FileHash {}{}).Hash -ne {}", file, is_strong(download) ? "" : " -Algorithm MD5",
                       powershell_string(checksum_of(download)));
}

Lines typed_fetch(const action::Fetch& fetch, const Writer& writer) {
    const Download& download = fetch.download;
    const bool keeps_name = file_name(download.url) == download.file;
    Words words;
    if (fetch.has_wget) {
        // Without a name, wget saves a second download beside the first.
        words = keeps_name && download.has_checksum() ? Words{"wget", "-c"} : Words{"wget", "-O", download.file};
    } else {
        words = {writer.is_powershell() ? "curl.exe" : "curl"};
        append(words, fetch.needs_login ? Words{"--netrc"} : Words());
        append(words, keeps_name ? Words{"-fLO"} : Words{"-fLo", download.file});
    }
    words.push_back(download.url);
    Lines lines{writer.command(words)};
    if (download.has_checksum() && writer.is_powershell()) {
        lines.push_back(
            fmt::format("if ({}) {{ throw 'Wrong checksum' }}", has_wrong_hash(download, writer.word(download.file))));
    } else if (download.has_checksum()) {
        lines.push_back(fmt::format("{} | {} -c", writer.print({checksum_of(download) + "  " + download.file}),
                                    checker_of(download)));
    }
    return lines;
}

Lines powershell_fetch(const Download& download) {
    const std::string file = powershell_string(download.file);
    Lines lines{fmt::format("if (-not (Test-Path {0})) {{ curl.exe -fL --netrc-optional --retry 3 -C - -o {1} {2}; "
                            "if ($LASTEXITCODE) {{ throw 'The download failed.' }}; Move-Item {1} {0} }}",
                            file, powershell_string(download.file + ".part"), powershell_string(download.url))};
    if (download.has_checksum()) {
        lines.push_back(fmt::format("if ({}) {{ Move-Item -Force {} {}; throw 'The checksum is wrong.' }}",
                                    has_wrong_hash(download, file), file, powershell_string(download.file + ".bad")));
    }
    return lines;
}

} // namespace

// fetch FILE URL [CHECKER CHECKSUM]. A file that fails its check is set aside, so that the next run fetches it anew.
const std::string_view fetch_function =
    R"(fetch() { if [ ! -f "$1" ]; then )"
    R"(curl -fL --netrc-optional --retry 3 -C - -o "$1.part" "$2" || wget -c -O "$1.part" "$2" || )"
    R"({ echo "Neither curl nor wget could fetch $2" >&2; return 1; }; mv "$1.part" "$1"; fi; )"
    R"([ $# = 2 ] || echo "$4  $1" | "$3" -c - || { mv --backup=numbered "$1" "$1.bad"; return 1; }; })";

Fragment write(const action::Fetch& fetch, const Writer& writer) {
    const Download& download = fetch.download;
    if (writer.for_person) {
        return {typed_fetch(fetch, writer)};
    }
    if (writer.is_powershell()) {
        return {powershell_fetch(download)};
    }
    Words words{"fetch", download.file, download.url};
    if (download.has_checksum()) {
        append(words, {checker_of(download), checksum_of(download)});
    }
    return {{writer.command(words)}};
}

} // namespace cudacheck::shell
