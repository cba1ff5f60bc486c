#include "detector/paste/tidy_paste.hpp"

#include <gtest/gtest.h>

namespace cudacheck {
namespace {

TEST(TidyPaste, MakesEveryLineEndALineFeed) { EXPECT_EQ(tidy_paste("a\r\nb\rc\nd"), "a\nb\nc\nd\n"); }

TEST(TidyPaste, DropsColourCodesEvenWhenTheirEscapeIsLost) {
    EXPECT_EQ(tidy_paste("\x1B[1;31merror\x1B[0m\x1B[K: x"), "error: x\n");
    EXPECT_EQ(tidy_paste("[31merror^[[0m: \\x1b[1mx"), "error: x\n");
    EXPECT_EQ(tidy_paste("\x1B]0;title\aok"), "ok\n");
    EXPECT_EQ(tidy_paste("[10de:2684] [mirror]"), "[10de:2684] [mirror]\n");
}

TEST(TidyPaste, DropsMarkdown) {
    EXPECT_EQ(tidy_paste("> > **GPU:** `sm\\_89` &gt; 1\n```\n"), "GPU: 'sm_89' > 1\n\n");
}

TEST(TidyPaste, DropsTheStampsOfCiAndBuildKit) {
    EXPECT_EQ(tidy_paste("2026-01-02T03:04:05.1234567Z torch 2.6.0"), "torch 2.6.0\n");
    EXPECT_EQ(tidy_paste("job\tRun it\t2026-01-02T03:04:05.1Z #7 12.34 torch 2.6.0"), "torch 2.6.0\n");
    EXPECT_EQ(tidy_paste("#1 SMP Debian"), "#1 SMP Debian\n");
}

TEST(TidyPaste, TurnsTypographyIntoAscii) {
    EXPECT_EQ(tidy_paste("Version\xEF\xBC\x9A\xC2\xA0\xE2\x80\x98x\xE2\x80\x99\xE2\x80\x8B"), "Version: 'x'\n");
}

TEST(TidyPaste, TurnsTheTypographyOfOtherEncodingsIntoAsciiToo) {
    EXPECT_EQ(
        tidy_paste(
            "\316\322\260\262\327\260\265\304\317\324\277\250\307\375\266\257\260\346\261\276\312\307\243\272535.54"),
        "我安装的显卡驱动版本是:535.54\n");
    EXPECT_EQ(tidy_paste("d\351j\340 install\351\240: \221nvcc\222"), "d\u00e9j\u00e0 install\u00e9 : 'nvcc'\n");
}

} // namespace
} // namespace cudacheck
