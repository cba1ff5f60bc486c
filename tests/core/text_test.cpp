#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/path.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Text, LinesLoseTheirEndings) { EXPECT_THAT(lines("a\r\n\nb\n"), ElementsAre("a", "", "b")); }

TEST(Text, PrintableKeepsWordsAndDropsWhatDrivesATerminal) {
    EXPECT_EQ(printable("张三\x1b[2J\n\xff\xc2\x9b"), "张三?[2J ??");
}

TEST(Text, NearestOffersOnlyLikelyTypos) {
    EXPECT_EQ(nearest("docter", {"plan", "doctor"}), "doctor");
    EXPECT_EQ(nearest("banana", {"plan", "doctor"}), std::nullopt);
}

TEST(Text, SizesAreRounded) {
    EXPECT_EQ(human_size(4'500'000'000), "4.2 GiB");
    EXPECT_EQ(human_size(std::int64_t{8} << 30U), "8 GiB");
}

TEST(Path, PosixPathsAreTakenApart) {
    EXPECT_EQ(parent_path("/usr/local/"), "/usr");
    EXPECT_EQ(parent_path("/usr"), "/");
    EXPECT_EQ(normal_path("/a//b/../c/."), "/a/c");
    EXPECT_TRUE(is_inside("/usr/local/cuda/bin", "/usr/local/cuda"));
    EXPECT_FALSE(is_inside("/usr/local/cuda-12", "/usr/local/cuda"));
}

TEST(Path, WindowsPathsIgnoreCaseAndSlashKind) {
    EXPECT_EQ(join_path("C:\\CUDA", "bin/x64"), "C:\\CUDA\\bin\\x64");
    EXPECT_EQ(parent_path("C:\\CUDA"), "C:\\");
    EXPECT_TRUE(same_path("c:/cuda/BIN/", "C:\\CUDA\\bin"));
    EXPECT_FALSE(same_path("/cuda", "/CUDA"));
}

TEST(Json, KeepsOrderThroughARoundTrip) {
    const std::string text = R"({"b":[1,2.5,null],"a":{"c":"\n"},"d":true})";
    EXPECT_EQ(parse_json("\xEF\xBB\xBF" + text)->dump(), text);
}

TEST(Json, ErrorsNameTheirPlace) {
    EXPECT_THAT(parse_json("{\n\"a\": [1,").error().message, HasSubstr("line 2"));
    EXPECT_THAT(parse_json(std::string(1000, '[')).error().message, HasSubstr("deep"));
    const Json document = *parse_json(R"({"rows":[{"v":"1.0"},{"v":"new"}]})");
    const JsonField row = JsonField(document)["rows"].items()[1];
    EXPECT_THAT([&] { row["v"].version(); }, ThrowsMessage<InputError>(HasSubstr("rows[1].v: 'new'")));
    EXPECT_THAT([&] { row["w"].string(); }, ThrowsMessage<InputError>(HasSubstr("rows[1].w: is missing")));
}

} // namespace
} // namespace cudacheck::testing
