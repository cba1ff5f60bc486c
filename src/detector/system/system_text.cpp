#include "detector/system/system_text.hpp"

#include "cudacheck/core/lists.hpp"

namespace cudacheck {
namespace {

std::string os_release_value(std::string_view text, std::string_view key) {
    std::string_view value;
    for (const std::string_view line : lines(text)) {
        if (trim(before(line, "=")) == key) {
            value = trim(after(line, "=").value_or(""));
        }
    }
    if (value.starts_with('"') || value.starts_with('\'')) {
        value = before(value.substr(1), value.substr(0, 1));
    }
    return printable(trim(value));
}

/// "NVRM: Xid (PCI:0000:3b:00): 79, pid=..."
std::optional<int> xid_code(std::string_view line) {
    const auto rest = after(after(line, "NVRM: Xid (").value_or(""), "):");
    const auto code = parse_integer(before(rest.value_or(""), ","));
    return code && *code > 0 && *code < 1000 ? std::optional(static_cast<int>(*code)) : std::nullopt;
}

template <typename Item, typename Key>
void keep_latest(std::vector<Item>& items, Key Item::* key, const Item& item) {
    std::erase_if(items, [&](const Item& earlier) { return earlier.*key == item.*key; });
    items.push_back(item);
}

} // namespace

void read_os_release(std::string_view text, System& system) {
    const auto value = [&](std::string_view key) { return os_release_value(text, key); };
    system.id = lowercase(value("ID"));
    const std::string version = value("VERSION_ID");
    system.version = Version::parse_leading(version);
    const std::string like = lowercase(value("ID_LIKE"));
    const auto bases = words(like);
    system.like.assign(bases.begin(), bases.end());
    for (const char* key : {"VERSION_CODENAME", "DEBIAN_CODENAME", "UBUNTU_CODENAME"}) {
        if (std::string codename = value(key); !codename.empty()) {
            system.codename = std::move(codename);
        }
    }
    const std::string name = replace_all(value("NAME"), " GNU/Linux", "");
    system.name = trim((name.empty() ? system.id : name) + " " + version);
}

Wsl wsl_of_kernel(std::string_view release) {
    // WSL 1 has no kernel, and calls itself "4.4.0-19041-Microsoft".
    if (trim(release).ends_with("-Microsoft")) {
        return Wsl::Version1;
    }
    return icontains(release, "microsoft") || contains(release, "WSL2") ? Wsl::Version2 : Wsl::None;
}

std::optional<Version> parse_tegra_release(std::string_view text) {
    const auto release = Version::parse_leading(after(text, "# R").value_or(""));
    const auto revision = Version::parse_leading(after(text, "REVISION:").value_or(""));
    return release && revision ? Version::parse(release->str() + "." + revision->str()) : release;
}

std::optional<ModuleBanner> parse_module_banner(std::string_view text) {
    const std::string_view line = before(after(text, "NVIDIA UNIX").value_or(""), "\n");
    for (const std::string_view word : words(after(line, "Kernel Module").value_or(""))) {
        if (const auto version = Version::parse(word); version && version->size() >= 2) {
            return ModuleBanner{*version, contains(line, "Open") ? ModuleFlavour::Open : ModuleFlavour::Proprietary};
        }
    }
    return std::nullopt;
}

void read_kernel_log(std::string_view log, const LinuxDriverTable& table, Kernel& kernel) {
    constexpr std::size_t longest_line = 200;
    for (const std::string_view line : lines(log)) {
        const auto shown = [&] { return printable(trim(line).substr(0, longest_line)); };
        const auto matches = [&](const KernelSign& sign) {
            return contains(line, sign.from) && contains(line, sign.text);
        };
        if (const auto code = xid_code(line)) {
            keep_latest(kernel.xids.items, &XidEvent::code, {*code, shown()});
        } else if (const KernelSign* sign = find_first(table.messages, matches)) {
            keep_latest(kernel.messages, &KernelMessage::kind, {sign->kind, shown()});
        }
    }
}

} // namespace cudacheck
