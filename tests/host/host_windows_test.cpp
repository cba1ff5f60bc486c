#include "cudacheck/core/path.hpp"
#include "cudacheck/host/host.hpp"
#include "cudacheck/host/shared_library.hpp"
#include "cudacheck/host/terminal.hpp"
#include "cudacheck/host/writable_host.hpp"
#include "host/win32_windows.hpp"
#include "support/program.hpp"
#include "support/wine_prefix.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Ending = ProcessResult::Ending;

Command tool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), built_file("tests/fake_tool.exe"));
    return {.arguments = arguments, .timeout_seconds = 120};
}

TEST(WindowsFiles, NamesMayHoldSpacesAndChineseAndDifferInCase) {
    const Scratch scratch;
    const std::string path = scratch.file("张 伟/Version.txt", "12.1\r\n");
    const auto host = make_native_host();
    EXPECT_EQ(host->read(scratch.path("张 伟/VERSION.TXT")).value_or(""), "12.1\r\n");
    EXPECT_THAT(host->list(scratch.path()).value_or({}), ElementsAre("张 伟"));
    EXPECT_TRUE(same_path(host->resolve(scratch.path("张 伟/../张 伟/version.txt")).value_or(""), path));
    EXPECT_EQ((*host->open(path))->read(3, 100), "1\r\n");
}

TEST(WindowsFiles, APathLongerThanTheOldLimitWorks) {
    const Scratch scratch;
    const std::string name(120, 'n');
    const std::string path = scratch.file(name + "/" + name + "/" + name + "/file", "deep");
    EXPECT_EQ(make_native_host()->read(path).value_or(""), "deep");
}

TEST(WindowsFiles, OnlyAMissingFileIsNotFound) {
    const Scratch scratch;
    const auto host = make_native_host();
    EXPECT_TRUE(host->read(scratch.path("no/such")).not_found());
    EXPECT_THAT(host->read(scratch.path()).error().message, HasSubstr("not a regular file"));
    EXPECT_EQ(host->read_up_to(scratch.file("long", "12345"), 4).error().kind, Error::Kind::TooLarge);
}

TEST(WindowsFiles, WritingReplacesAFileAndLeavesNoDraft) {
    const Scratch scratch;
    const auto disk = make_native_writable_host();
    const std::string path = scratch.path("report.json");
    ASSERT_TRUE(disk->write(path, "a long first text\n"));
    ASSERT_TRUE(disk->write(path, "second\n"));
    ASSERT_TRUE(disk->append(path, "third\n"));
    EXPECT_EQ(scratch.read("report.json"), "second\nthird\n");
    EXPECT_THAT(make_native_host()->list(scratch.path()).value_or({}), ElementsAre("report.json"));
    EXPECT_FALSE(disk->write(scratch.path("no/folder"), ""));
    EXPECT_FALSE(disk->write(scratch.path(), ""));
}

TEST(WindowsProcess, ArgumentsArriveAsTheyWereGiven) {
    const ProcessResult result =
        run_process(tool({"--fake-echo", "a b", "", R"(say "hi")", R"(C:\a b\)", "中文", "*"}));
    EXPECT_THAT(lines(result.out), ElementsAre("a b", "", R"(say "hi")", R"(C:\a b\)", "中文", "*"));
}

TEST(WindowsProcess, VariablesAreSetAndUnsetWithoutRegardToCase) {
    Command command = tool({"--fake-variables", "ADDED", "PATH"});
    command.environment = {{"Added", "值"}, {"pAtH", std::nullopt}};
    const ProcessResult result = run_process(command);
    EXPECT_THAT(lines(result.out), ElementsAre("值", "(unset)"));
}

TEST(WindowsProcess, EachWayOfFailingIsToldApart) {
    EXPECT_EQ(run_process(tool({"--other"})).problem(), "exited with status 2: unknown option");
    EXPECT_EQ(run_process(tool({"--fake-crash"})).ending, Ending::Crashed);
    EXPECT_EQ(run_process(tool({"--fake-flood"})).ending, Ending::TooMuchOutput);
    EXPECT_EQ(run_process({.arguments = {R"(C:\no\such.exe)"}}).ending, Ending::NotStarted);
    Command hanging = tool({"--fake-hang"});
    hanging.timeout_seconds = 0.1;
    EXPECT_EQ(run_process(hanging).ending, Ending::TimedOut);
}

TEST(WindowsProcess, AProgramsChildrenEndWithIt) {
    Command command = tool({"--fake-family"});
    command.end_marker = "started";
    const auto child = parse_integer(before(run_process(command).out, " ")).value_or(0);
    ASSERT_NE(child, 0);
    const win32::Handle process(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(child)));
    EXPECT_TRUE(!process || WaitForSingleObject(process.get(), 120'000) == WAIT_OBJECT_0);
}

TEST(WindowsProcess, OutputInTheConsolesCodePageBecomesUtf8) {
    const Scratch scratch;
    const std::string program = place_fake_tool(scratch.path("tool.exe"));
    scratch.file("tool.exe.oem", "caf\x82");
    scratch.file("tool.exe.utf8", "café");
    const UINT page = GetConsoleOutputCP() == 0 || GetConsoleOutputCP() == CP_UTF8 ? GetOEMCP() : GetConsoleOutputCP();
    EXPECT_EQ(run_process({{program, "oem"}, 120}).out, win32::narrow(win32::widen("caf\x82", page)));
    EXPECT_EQ(run_process({{program, "utf8"}, 120}).out, "café");
    constexpr UINT gbk = 936;
    EXPECT_EQ(win32::narrow(win32::widen("\xB0\xE6\xB1\xBE", gbk)), "版本");
}

TEST(WindowsProcess, ABatchFileGetsItsArgumentsAsTextOrNotAtAll) {
    const Scratch scratch;
    const std::string batch = scratch.file("my tools/say.bat", "@echo %1\r\n");
    EXPECT_EQ(trim(run_process({{batch, "a&b"}, 120}).out), "\"a&b\"");
    EXPECT_EQ(run_process({{batch, "%PATH%"}, 120}).ending, Ending::NotStarted);
}

TEST(WindowsLibraries, ABareNameIsNeverTakenFromBesideTheProgram) {
    ASSERT_TRUE(SharedLibrary::load(make_native_host()->resolve(built_file("tests/fake_nvcuda.dll")).value_or("")));
    EXPECT_TRUE(SharedLibrary::load("fake_nvcuda.dll").not_found());
    EXPECT_TRUE(icontains(SharedLibrary::load("kernel32.dll")->path(), "system32"));
}

using WindowsRegistry = InWinePrefix;

TEST_F(WindowsRegistry, GivesTextUnexpandedNumbersInDecimalAndKeysSorted) {
    const std::string key = R"(HKCU\Software\cudacheck-test)";
    const std::string long_text = "%SystemRoot%;张" + std::string(3000, 'x');
    own_key(key);
    set_text(key + "\\b", "Path", long_text);
    set_number(key + "\\a", "Delay", 0x10);
    const auto host = make_native_host();
    EXPECT_EQ(host->registry_value(key + "\\B", "PATH").value_or(""), long_text);
    EXPECT_EQ(host->registry_value(key + "\\a", "Delay").value_or(""), "16");
    EXPECT_THAT(host->registry_keys(key).value_or({}), ElementsAre("a", "b"));
    EXPECT_TRUE(host->registry_value(key, "Missing").not_found());
    EXPECT_TRUE(host->registry_keys(key + "\\missing").not_found());
}

} // namespace
} // namespace cudacheck::testing
