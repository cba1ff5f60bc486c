#include "cudacheck/core/text.hpp"
#include "cudacheck/core/version.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

TEST(Specifier, MeansWhatPythonsPackagingSays) {
    const char* python = "/usr/bin/python3";
    if (!run_process({.arguments = {python, "-c", "import packaging"}, .timeout_seconds = 300}).succeeded()) {
        GTEST_SKIP() << "python3-packaging is missing";
    }
    const ProcessResult grid =
        run_process({.arguments = {python, source_file("tests/core/packaging_grid.py")}, .timeout_seconds = 500});
    ASSERT_TRUE(grid.succeeded()) << grid.err;
    const auto rows = lines(grid.out);
    const auto spelled = words(rows.at(0));
    std::vector<Version> versions;
    versions.reserve(spelled.size());
    for (const std::string_view text : spelled) {
        versions.push_back(Version::parse(text).value());
    }

    std::vector<std::string> differences;
    std::size_t compared = 0;
    for (std::size_t row = 1; row < rows.size() && differences.size() < 20; ++row) {
        const std::string text(before(rows[row], "\t"));
        const std::string_view answers = after(rows[row], "\t").value();
        const auto first = Constraint::parse_pep440(text);
        if (!first || answers == "invalid") {
            EXPECT_EQ(!first, answers == "invalid") << text;
            continue;
        }
        const Constraint reread = Constraint::parse_pep440(first->pep440_str()).value();
        for (std::size_t column = 0; column < versions.size(); ++column) {
            const bool allowed = reread.allows(versions[column], after(spelled[column], "+").value_or(""));
            compared += answers[column] == '?' ? 0 : 1;
            if (answers[column] == (allowed ? '0' : '1')) {
                differences.push_back(text + " and " + std::string(spelled[column]));
            }
        }
    }
    EXPECT_THAT(differences, ::testing::IsEmpty());
    EXPECT_GT(compared, 300'000U);
}

} // namespace
} // namespace cudacheck::testing
