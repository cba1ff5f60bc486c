#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/model/python.hpp"
#include "cudacheck/tables/tables.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace cudacheck::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// The error for the embedded tables with the first `from` in `file` changed.
std::string fault_after(const std::string& file, std::string_view from, std::string_view to) {
    std::string text(embedded_tables().text(file));
    text.replace(text.find(from), from.size(), to);
    try {
        validate(Tables(Tables::Files{{file, text}}));
    } catch (const InputError& error) {
        return error.what();
    }
    return "valid";
}

TEST(Validate, TheEmbeddedTablesAreValid) { validate(embedded_tables()); }

TEST(Validate, EveryRowOfTheMatrixHasASourceOrIsMarkedWeak) {
    std::vector<std::string> names{"toolkits", "drivers", "architectures", "gpu-models", "cudnn"};
    for (const std::string& framework : names_of(catalog_of(embedded_tables()).frameworks)) {
        names.push_back(framework);
    }
    for (const std::string& name : names) {
        const Json document = *parse_json(embedded_tables().text(name + ".json"));
        for (const auto& [key, member] : JsonField(document).members()) {
            if (!member.json().is_array()) {
                continue;
            }
            for (const JsonField& row : member.items()) {
                EXPECT_TRUE(!row["source"].items().empty() || row["weak"].flag()) << name << row.json().dump();
            }
        }
    }
}

TEST(Validate, AnUnknownSourceKeyIsNamedByItsPlace) {
    EXPECT_THAT(fault_after("cudnn.json", R"("source": ["zlib8.3")", R"("source": ["rumour")"),
                AllOf(HasSubstr("cudnn.json"), HasSubstr("zlibwapi.source[0]")));
}

TEST(Validate, RowsMustBeInOrderAndUnique) {
    EXPECT_THAT(fault_after("drivers.json", R"("branch": 410)", R"("branch": 700)"), HasSubstr("oldest first"));
    EXPECT_THAT(fault_after("jax.json", R"("0.5.1")", R"("0.5.0")"), HasSubstr("0.5.0 is listed twice"));
}

TEST(Validate, TablesMustAgreeWithEachOther) {
    EXPECT_THAT(fault_after("toolkits.json", R"("driver_branch": 560)", R"("driver_branch": 550)"),
                HasSubstr("CUDA 12.6: its driver branch runs only an older CUDA"));
    EXPECT_THAT(fault_after("toolkits.json", R"("targets": "75 )", R"("targets": "61 75 )"), HasSubstr("sm_61"));
    EXPECT_THAT(fault_after("drivers.json", "535.309.01", "550.54"), HasSubstr("R535"));
    EXPECT_THAT(fault_after("gpu-models.json", R"("2684")", R"("1b06")"), HasSubstr("RTX 4090"));
    EXPECT_THAT(fault_after("pytorch.json", R"("sass": "37)", R"("sass": "39)"), HasSubstr("sm_39"));
    EXPECT_THAT(fault_after("vllm.json", "==2.6.0", "==2.6.9"), HasSubstr("no known PyTorch"));
}

TEST(Validate, ValuesThatReachACommandHaveAStrictShape) {
    EXPECT_THAT(fault_after("pytorch.json", "whl/cu126", "whl/cu126; reboot"), HasSubstr("https address"));
    EXPECT_THAT(fault_after("pytorch.json", "https://download", "http://download"), HasSubstr("https address"));
    EXPECT_THAT(fault_after("pytorch.json", R"("build": "cu92")", R"("build": "$x")"), HasSubstr("letters"));
    EXPECT_THAT(fault_after("jax.json", "jax[cuda12]", "--pre jax"), HasSubstr("requirement"));
    EXPECT_THAT(fault_after("jax.json", "jax[cuda12]", "jaxx[cuda12]"), HasSubstr("distributions"));
}

TEST(Validate, AMisspeltValueIsRefused) {
    EXPECT_THAT(fault_after("drivers.json", R"("lts")", R"("long")"), HasSubstr("kind"));
    EXPECT_THAT(fault_after("jax.json", "linux-x86_64", "linux-amd64"), HasSubstr("platform"));
    EXPECT_THAT(fault_after("cupy.json", R"("updated": "2)", R"("updated": "x)"), HasSubstr("date"));
}

} // namespace
} // namespace cudacheck::testing
