// The running kernel and the driver's modules, from the kernel's log, `uname` and lists of modules.
#include "cudacheck/core/lists.hpp"
#include "detector/paste/readers.hpp"
#include "detector/system/system_text.hpp"

namespace cudacheck::paste {
namespace {

/// "6.8.0-40-generic", from the start of a word.
std::string kernel_release(std::string_view word) {
    word = word.substr(0, word.find_first_of(" ,:/"));
    const auto version = Version::parse_leading(word);
    constexpr int highest_major = 19;
    const bool is_release = version && version->size() == 3 && version->major() <= highest_major && contains(word, "-");
    return is_release ? printable(word) : "";
}

/// The first release among the words and the folders of a line.
std::string kernel_release_in(std::string_view line) {
    const std::string spaced = replace_all(line, "/", " ");
    for (const std::string_view word : words(spaced)) {
        if (std::string release = kernel_release(word); !release.empty()) {
            return release;
        }
    }
    return "";
}

} // namespace

void read_kernel_facts(const Scan& scan, const Tables& tables, Machine& machine) {
    Kernel& kernel = machine.kernel;
    read_kernel_log(scan.text, tables.get<LinuxDriverTable>(), kernel);
    // This one has many causes, which its signature weighs.
    std::erase_if(kernel.messages,
                  [](const KernelMessage& one) { return one.kind == KernelMessage::Kind::InitFailed; });
    if (scan.shows(Clue::Kind::SecureBoot)) {
        kernel.secure_boot = true;
    }
    for (const Mention& seen : scan.of(Clue::Kind::Kernel)) {
        if (machine.system.kernel.empty()) {
            machine.system.kernel = kernel_release_in(seen.value);
        }
    }
    for (const Mention& seen : scan.of(Clue::Kind::ModuleFile)) {
        if (std::string release = kernel_release_in(seen.text); !release.empty()) {
            kernel.modules.items.push_back({.kernel = std::move(release)});
        }
    }
}

} // namespace cudacheck::paste
