#include "update/store.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/text.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::update {
namespace {

using testing::embedded_tables;
using ::testing::HasSubstr;

TEST(TableLayout, ARefreshLeavesTheLinesThatItDoesNotChange) {
    for (const char* file : {"toolkits.json", "drivers.json", "cudnn.json", "cudnn-archives.json", "installers.json",
                             "toolkit-archives.json", "repositories.json", "pytorch.json"}) {
        const std::string text = replace_all(embedded_tables().text(file), "\r", "");
        EXPECT_EQ(laid_out(*parse_json(text)), text) << file;
    }
}

TEST(TableTrust, TheEmbeddedTablesDownloadFromKnownHostsOnly) {
    Tables::Files files;
    for (const std::string& file : upstream().release_tables) {
        files.emplace(file, embedded_tables().text(file));
    }
    EXPECT_NO_THROW(require_trustworthy(files));
}

/// A store as another release of the program would have left it.
Result<TableSet> foreign_store(int base_days_after_embedded, const std::string& drivers) {
    const Date base{latest_date(embedded_tables()).days_since_1970 + base_days_after_embedded};
    return decode_store(replace_all(encode_store({{{"drivers.json", drivers}}, base}), R"("validated_by":")",
                                    R"("validated_by":"other)"));
}

TEST(TableStore, AnotherProgramsSetServesOnlyIfItGrewFromNewerTables) {
    const std::string drivers(embedded_tables().text("drivers.json"));
    EXPECT_TRUE(foreign_store(1, drivers));
    EXPECT_FALSE(foreign_store(0, drivers));
    EXPECT_FALSE(foreign_store(-30, drivers));
}

TEST(TableStore, AnotherProgramsSetIsValidatedAgain) {
    const Result<TableSet> set = foreign_store(1, R"({"format": 2})");
    ASSERT_FALSE(set);
    EXPECT_THAT(set.error().message, HasSubstr("has format 2"));
}

} // namespace
} // namespace cudacheck::update
