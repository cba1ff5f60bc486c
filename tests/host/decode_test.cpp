#include "cudacheck/host/decode.hpp"

#include <gtest/gtest.h>

#include <string>

namespace cudacheck {
namespace {

using namespace std::string_literals;

TEST(DecodeText, DropsTheUtf8Bom) { EXPECT_EQ(decode_text("\xEF\xBB\xBF{}"), "{}"); }

TEST(DecodeText, ReadsUtf16InEitherOrderWithOrWithoutBom) {
    EXPECT_EQ(decode_text("\xFF\xFEh\0i\0"s), "hi");
    EXPECT_EQ(decode_text("\xFE\xFF\0h\0i"s), "hi");
    EXPECT_EQ(decode_text("g\0p\0u\0"s), "gpu");
    EXPECT_EQ(decode_text("\0g\0p\0u"s), "gpu");
}

TEST(DecodeText, JoinsSurrogatePairsAndReplacesLoneHalves) {
    EXPECT_EQ(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"s), "\xF0\x9F\x98\x80");
    EXPECT_EQ(decode_text("\xFF\xFE\x3D\xD8x\0"s), "\xEF\xBF\xBDx");
}

TEST(DecodeText, LeavesOtherBytesAlone) {
    EXPECT_EQ(decode_text(""), "");
    EXPECT_EQ(decode_text("caf\xC3\xA9\r\n"), "caf\xC3\xA9\r\n");
}

} // namespace
} // namespace cudacheck
