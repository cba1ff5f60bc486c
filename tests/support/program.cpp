#include "support/program.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/path.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/host/writable_host.hpp"

#include <gtest/gtest.h>

#include <filesystem>

namespace cudacheck::testing {
namespace {

/// Under Wine a Linux path lacks its drive.
std::string below(const char* folder, const std::string& relative) {
    return normal_path(join_path(std::filesystem::absolute(folder).string(), relative));
}

} // namespace

std::string built_file(const std::string& relative) { return below(CUDACHECK_BINARY_DIR, relative); }

std::string source_file(const std::string& relative) { return below(CUDACHECK_SOURCE_DIR, relative); }

Scratch::Scratch() : root_(*make_native_writable_host()->make_temporary_folder()) {}

Scratch::~Scratch() { static_cast<void>(make_native_writable_host()->remove(root_)); }

std::string Scratch::path(const std::string& relative) const {
    return join_path(root_, relative.starts_with('/') ? relative.substr(1) : relative);
}

std::string Scratch::file(const std::string& relative, const std::string& content) const {
    const auto disk = make_native_writable_host();
    std::string full = path(relative);
    EXPECT_TRUE(disk->make_folder(parent_path(full)) && disk->remove(full) && disk->append(full, content)) << full;
    return full;
}

std::string Scratch::script(const std::string& relative, const std::string& body) const {
    std::string full = file(relative, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(full, std::filesystem::perms::owner_all);
    return full;
}

std::string Scratch::read(const std::string& relative) const {
    const auto content = read_input(path(relative), std::size_t{1} << 30U);
    EXPECT_TRUE(content) << path(relative);
    return content.value_or("");
}

Json Sandbox::json(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    const ProcessResult result = run(arguments);
    const Result<Json> document = parse_json(result.out);
    EXPECT_TRUE(document) << result.out << result.err;
    return document.value_or(Json());
}

} // namespace cudacheck::testing
