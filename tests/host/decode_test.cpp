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

TEST(DecodeText, ReadsGbkBig5AndShiftJis) {
    EXPECT_EQ(decode_text("'nvcc' "
                          "\262\273\312\307\304\332\262\277\273\362\315\342\262\277\303\374\301\356\243\254\322\262\262"
                          "\273\312\307\277\311\324\313\320\320\265\304\263\314\320\362\273\362\305\372\264\246\300\355"
                          "\316\304\274\376\241\243 C:\134"),
              "'nvcc' 不是内部或外部命令，也不是可运行的程序或批处理文件。 C:\\");
    EXPECT_EQ(decode_text(
                  "'nvcc' "
                  "\244\243\254O\244\272\263\241\251\316\245~\263\241\251R\245O\241B\245i\260\365\246\346\252\272\265{"
                  "\246\241\251\316\247\345\246\270\300\311\241C C:\134"),
              "'nvcc' 不是內部或外部命令、可執行的程式或批次檔。 C:\\");
    EXPECT_EQ(decode_text(
                  "'nvcc' "
                  "\202\315\201A\223\340\225\224\203R\203}\203\223\203h\202\334\202\275\202\315\212O\225\224\203R\203}"
                  "\203\223\203h\201A\221\200\215\354\211\302\224\134\202\310\203v\203\215\203O\203\211\203\200\202\334"
                  "\202\275\202\315\203o\203b\203` "
                  "\203t\203@"
                  "\203C\203\213\202\306\202\265\202\304\224F\216\257\202\263\202\352\202\304\202\242\202\334\202\271"
                  "\202\361\201B C:\134"),
              "'nvcc' は、内部コマンドまたは外部コマンド、操作可能なプログラムまたはバッチ "
              "ファイルとして認識されていません。 C:\\");
}

TEST(DecodeText, LeavesUtf8Alone) {
    EXPECT_EQ(decode_text(""), "");
    EXPECT_EQ(decode_text("caf\xC3\xA9\r\n"), "caf\xC3\xA9\r\n");
}

} // namespace
} // namespace cudacheck
