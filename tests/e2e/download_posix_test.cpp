#include "cudacheck/core/checksum.hpp"
#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"
#include "cudacheck/core/lists.hpp"
#include "support/shells.hpp"
#include "support/web_server.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace cudacheck::testing::downloading {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Words = std::vector<std::string>;

const std::string name = "cuda_nvcc-linux-x86_64-12.6.85-archive.tar.xz";
const std::string target = "/compute/cuda/redist/cuda_nvcc/linux-x86_64/" + name;
const std::string whole = "out/" + name;
const std::string part = whole + ".part";
const Reply login_page{.body = "<!DOCTYPE html><html>Please log in</html>", .honours_range = false};

std::string numbered_lines(int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += fmt::format("{:09}\n", i);
    }
    return text;
}

/// A plan with one file in it.
class Download : public ::testing::Test {
protected:
    Download() { describe(content, static_cast<std::int64_t>(content.size())); }

    void describe(const std::string& bytes, std::int64_t size) const {
        user.file("data/toolkit-archives.json", fmt::format(R"({{"format": 1, "updated": "2026-12-25", "sources": {{}},
                      "root": "https://developer.download.nvidia.com/compute/cuda/redist", "releases": [{{"version":
                      "12.6.3", "platform": "linux-x86_64", "components": [["cuda_nvcc", "12.6.85", "{}", {}]]}}]}})",
                                                            Checksum::of(Checksum::Kind::Sha256, bytes), size));
    }

    Words arguments(const Words& more = {}) const {
        Words words{"download", "--os",     "ubuntu24.04", "--gpu", "RTX 4090", "--driver",   "580", "--method",
                    "archive",  "--mirror", mirror,        "--dir", "out",      "--data-dir", "data"};
        append(words, more);
        return words;
    }
    /// A short timeout also shortens the pauses between attempts.
    ProcessResult download(const std::string& timeout = "2") const {
        return user.run(arguments({"--timeout", timeout}));
    }

    void expect_finishes() const {
        const ProcessResult result = download();
        ASSERT_EQ(result.code, 0) << result.err;
        EXPECT_TRUE(user.read(whole) == content);
        EXPECT_FALSE(user.exists(part));
        EXPECT_TRUE(user.exists("out/install.sh"));
    }

    void expect_fails(const std::string& reason, const std::string& timeout = "2") const {
        const ProcessResult result = download(timeout);
        EXPECT_EQ(result.code, 1) << result.err;
        EXPECT_THAT(result.err, HasSubstr(reason));
        EXPECT_FALSE(user.exists(whole));
        EXPECT_FALSE(user.exists("out/install.sh"));
    }

    const std::string content = numbered_lines(10000);
    const Reply file{.body = content};
    WebServer server;
    std::string mirror = server.url();
    NetUser user;
};

TEST_F(Download, FetchesEachFileOnceAndDescribesTheFolder) {
    server.serve(target, {file});
    expect_finishes();
    const ProcessResult again = user.run(arguments({"--json"}));
    EXPECT_THAT(again.err, HasSubstr("already there"));
    EXPECT_THAT(server.offsets(target), ElementsAre(0));
    const Json report = *parse_json(again.out);
    EXPECT_EQ(JsonField(report)["status"].string(), "ok");
    EXPECT_EQ(JsonField(report)["download"]["files"].items().at(0)["name"].string(), name);
}

TEST_F(Download, ResumesWhereAConnectionDropped) {
    const Reply dropping{.body = content, .cut_after = 12500};
    server.serve(target, {dropping});
    expect_finishes();
    EXPECT_THAT(server.offsets(target), ElementsAre(0, 12500, 25000, 37500, 50000, 62500, 75000, 87500));
}

TEST_F(Download, StartsOverWhenTheServerIgnoresRange) {
    server.serve(target, {{.body = content, .cut_after = 30000}, {.body = content, .honours_range = false}});
    expect_finishes();
    EXPECT_THAT(server.offsets(target), ElementsAre(0, 30000));
}

TEST_F(Download, LeavesAStalledConnectionAndResumes) {
    server.serve(target, {{.body = content, .cut_after = 30000, .stalls = true}, file});
    const ProcessResult result = download("0.5");
    EXPECT_EQ(result.code, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("sent nothing for 0.5 s"));
    EXPECT_EQ(server.offsets(target).back(), 30000U);
}

TEST_F(Download, FollowsARedirectWithItsRange) {
    user.file(part, content.substr(0, 100));
    server.serve(target, {{.status = 302, .body = "<html>Moved</html>", .headers = {"Location: /elsewhere"}}});
    server.serve("/elsewhere", {file});
    expect_finishes();
    EXPECT_THAT(server.offsets("/elsewhere"), ElementsAre(100));
}

TEST_F(Download, RefusesARedirectToALocalFileOrInACircle) {
    server.serve(target, {{.status = 302, .headers = {"Location: file://" + user.file("local", content)}}});
    expect_fails("insecure address");
    server.serve(target, {{.status = 302, .headers = {"Location: " + target}}});
    expect_fails("redirects");
}

TEST_F(Download, DoesNotRetryAMissingFile) {
    expect_fails("404");
    EXPECT_THAT(server.offsets(target), ElementsAre(0));
    EXPECT_FALSE(user.exists(part));
}

TEST_F(Download, WaitsAsLongAsABusyServerAsks) {
    server.serve(target, {{.status = 429, .headers = {"Retry-After: 1"}}, {.status = 500}, file});
    const ProcessResult result = download();
    EXPECT_EQ(result.code, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("429 (too busy); trying again in 1 s"));
}

TEST_F(Download, DoesNotWaitForHours) {
    server.serve(target, {{.status = 503, .headers = {"Retry-After: Fri, 01 Jan 2100 00:00:00 GMT"}}});
    expect_fails("asks to wait");
}

TEST_F(Download, GivesUpOnAFailingServerAndKeepsWhatItHas) {
    server.serve(target, {{.body = content, .cut_after = 30000}, {.status = 500, .body = "broken"}});
    expect_fails("500", "0.5");
    server.serve(target, {file});
    expect_finishes();
    EXPECT_EQ(server.offsets(target).back(), 30000U);
}

TEST_F(Download, ALoginPageDoesNotReplaceWhatWasFetched) {
    user.file(part, content.substr(0, 30000));
    server.serve(target, {login_page});
    expect_fails("login page");
    EXPECT_EQ(user.read(part).size(), 30000U);
}

TEST_F(Download, WrongBytesNeverGetTheName) {
    server.serve_text(target, std::string(content.size(), 'x'));
    expect_fails("wrong checksum");
    server.serve_text(target, content + "more");
    expect_fails("the right one 100000");
    server.serve(target, {file});
    expect_finishes();
}

TEST_F(Download, ADamagedPartIsFetchedAnew) {
    server.serve(target, {file});
    user.file(part, std::string(500, 'x'));
    expect_finishes();
    EXPECT_THAT(server.offsets(target), ElementsAre(500, 0));
}

TEST_F(Download, APartThatIsWholeNeedsNoServer) {
    user.file(part, content);
    expect_finishes();
    EXPECT_THAT(server.offsets(target), IsEmpty());
}

TEST_F(Download, AWrongFileOfTheSameNameIsSetAside) {
    server.serve(target, {file});
    user.file(whole, "mine");
    expect_finishes();
    EXPECT_EQ(user.read(whole + ".bad"), "mine");
}

TEST_F(Download, ExcludesASecondRunAndGoesOnAfterAKill) {
    server.serve(target, {{.body = content, .cut_after = 30000, .stalls = true}, file});
    {
        const Background first(user.command(arguments({"--timeout", "600"})), user.path("log"));
        ASSERT_TRUE(eventually([&] { return user.exists(part) && user.read(part).size() == 30000; }));
        expect_fails("another cudacheck is downloading");
    }
    expect_finishes();
    EXPECT_THAT(server.offsets(target), ElementsAre(0, 30000));
}

TEST_F(Download, ChecksTheFreeSpaceFirst) {
    describe(content, std::int64_t{1} << 60U);
    expect_fails("are needed");
    EXPECT_THAT(server.offsets(target), IsEmpty());
}

TEST_F(Download, GoesThroughTheProxyThatCurlWould) {
    WebServer proxy;
    proxy.serve(mirror + target, {file});
    user.variables["http_proxy"] = proxy.url();
    expect_finishes();
    EXPECT_THAT(server.offsets(target), IsEmpty());
}

TEST_F(Download, TakesAFolderAsItsMirror) {
    user.file("mirror" + target, content);
    user.file(part, content.substr(0, 100));
    mirror = "file://" + user.path("mirror");
    expect_finishes();
}

TEST_F(Download, KeepsAMirrorsPasswordOutOfItsMessages) {
    mirror = replace_all(mirror, "://", "://someone:secret@");
    EXPECT_THAT(download().err, ::testing::AllOf(HasSubstr("404"), Not(HasSubstr("secret"))));
}

TEST_F(Download, DoesNotReplaceSomebodysScript) {
    user.file("out/install.sh", "mine");
    EXPECT_EQ(download().code, 2);
    EXPECT_EQ(user.read("out/install.sh"), "mine");
}

TEST_F(Download, SaysThatLibcurlIsMissingWhilePlanWorks) {
    user.break_libcurl();
    expect_fails("libcurl is needed");
    EXPECT_EQ(user.run({"plan", "--os", "ubuntu24.04"}).code, 0);
}

TEST_F(Download, RefusesACertificateUntilItsAuthorityIsNamed) {
    const std::string openssl = find_tool("openssl");
    if (openssl.empty()) {
        GTEST_SKIP() << "openssl is missing";
    }
    const std::string certificate = user.path("certificate.pem");
    const std::string key = user.path("key.pem");
    ASSERT_TRUE(run_process({{openssl, "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                              "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
                              certificate},
                             60})
                    .succeeded());
    user.file("site" + target, content);
    const Background site({"/usr/bin/env", "-C", user.path("site"), openssl, "s_server", "-WWW", "-accept",
                           "127.0.0.1:0", "-cert", certificate, "-key", key},
                          user.file("log"));
    ASSERT_TRUE(eventually([&] { return contains(user.read("log"), "ACCEPT "); }));
    mirror = "https://" + std::string(before(*after(user.read("log"), "ACCEPT "), "\n"));

    expect_fails("certificate is not trusted");
    user.variables["CURL_CA_BUNDLE"] = certificate;
    expect_finishes();
}

/// A real pip, and an index of empty wheels.
class Wheels : public ::testing::Test {
protected:
    void SetUp() override {
        if (python.empty() || !run_process({{python, "-m", "pip", "--version"}, 60}).succeeded()) {
            GTEST_SKIP() << "no Python has pip";
        }
        user.script("bin/python3", fmt::format(R"(PATH=/usr/bin:/bin exec '{}' "$@")", python));
        user.variables["PIP_CONFIG_FILE"] = "/dev/null";
    }

    void publish(const std::string& project, const std::string& version, const std::string& tags,
                 const std::string& requirements = "") {
        const std::string info = fmt::format("{}-{}.dist-info", project, version);
        user.file(info + "/METADATA",
                  fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: {}\n{}", project, version, requirements));
        user.file(info + "/WHEEL", "Wheel-Version: 1.0\nTag: " + tags + "\n");
        ASSERT_TRUE(
            run_process({{python, "-m", "zipfile", "-c", user.path("wheel"), user.path(info)}, 60}).succeeded());
        const std::string wheel = fmt::format("/{}-{}-{}.whl", project, replace_all(version, "+", "%2B"), tags);
        server.serve_text(wheel, user.read("wheel"));
        links[project] += fmt::format("<a href='{}'>wheel</a>", wheel);
        server.serve("/cu124/" + project + "/", {{.body = links[project], .headers = {"Content-Type: text/html"}}});
    }

    ProcessResult download(const std::string& os) const {
        return user.run({"download",
                         "--os",
                         os,
                         "--gpu",
                         "RTX 4090",
                         "--driver",
                         "560",
                         "--python-version",
                         "3.9",
                         "--framework",
                         "pytorch==2.4.1",
                         "--torch-index",
                         server.url(),
                         "--index-url",
                         server.url() + "/cu124",
                         "--mirror",
                         server.url(),
                         "--dir",
                         "out",
                         "--json"});
    }

    const std::string python = find_tool("python3");
    std::map<std::string, std::string> links;
    WebServer server;
    NetUser user;
};

TEST_F(Wheels, AreThoseOfTheTargetWithItsOwnDependencies) {
    const std::string requirements = "Requires-Dist: forlinux; platform_system == 'Linux'\n"
                                     "Requires-Dist: forwindows; sys_platform == 'win32' and python_version == '3.9'\n";
    publish("torch", "2.4.1+cu124", "cp39-cp39-linux_x86_64", requirements);
    publish("torch", "2.4.1+cu124", "cp39-cp39-win_amd64", requirements);
    for (const char* project : {"torchvision", "numpy", "forlinux", "forwindows"}) {
        publish(project, "0.19.1", "py3-none-any");
    }
    const ProcessResult result = download("windows11");
    ASSERT_EQ(result.code, 0) << result.err;
    const Json report = *parse_json(result.out);
    const std::string wheels = join(JsonField(report)["download"]["wheels"].strings(), " ");
    EXPECT_THAT(wheels, HasSubstr("cp39-cp39-win_amd64.whl"));
    EXPECT_THAT(wheels, HasSubstr("forwindows"));
    EXPECT_THAT(wheels, Not(HasSubstr("linux")));
    EXPECT_THAT(user.read("out/install.ps1"), HasSubstr("--no-index"));
    EXPECT_THAT(JsonField(report)["download"]["steps_needing_repository"].items(), IsEmpty());
}

TEST_F(Wheels, ThatPipCannotFindLeaveNoScript) {
    const ProcessResult result = download("rocky9");
    EXPECT_EQ(result.code, 1);
    EXPECT_THAT(result.err, HasSubstr("No matching distribution"));
    EXPECT_FALSE(user.exists("out/install.sh"));
}

} // namespace
} // namespace cudacheck::testing::downloading
