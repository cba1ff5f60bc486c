#include "cudacheck/snapshot/secrets.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

/// In `expected`, a `#` stands for the placeholder.
void expect_clean(const std::string& text, const std::string& expected) {
    const std::string clean = without_secrets(text);
    EXPECT_EQ(clean, replace_all(expected, "#", "<redacted>"));
    EXPECT_EQ(without_secrets(clean), clean);
}

TEST(Secrets, LeaveAUrl) {
    expect_clean("from https://me:pw@example.org/simple.", "from https://#@example.org/simple.");
    expect_clean("git+https://opensesame@example.org/a", "git+https://#@example.org/a");
    expect_clean("https://me:p@s/s'w?d@example.org/a b@c", "https://#@example.org/a b@c");
    expect_clean("http://example.org:8080/a?sig=abc&v=2 x", "http://example.org:8080/a?sig=#&v=# x");
    expect_clean("https://example.org/t/ab-12/main", "https://example.org/t/#/main");
    expect_clean("https://example.org/a1b2c3d4e5f6a7b8/simple", "https://example.org/#/simple");
    expect_clean("https://me:open\n  sesame@example.org/a", "https://#@example.org/a");
    expect_clean("https://me:opens ...", "https://# ...");
    expect_clean("u=https%3A%2F%2Fme%3Apw%40example.org", "u=https%3A%2F%2F#%40example.org");
    expect_clean("proxy me:pw@example.org:3128", "proxy me:#@example.org:3128");
}

TEST(Secrets, AreKnownByTheWordBeforeThem) {
    expect_clean("HF_TOKEN=abc PGPASSWORD='a b' -DAPI_KEY=c", "HF_TOKEN=# PGPASSWORD='#' -DAPI_KEY=#");
    expect_clean(R"({"apiKey": "a b", "n": 1})", R"({"apiKey": "#", "n": 1})");
    expect_clean("run --password abc --api-key=d -u me:pw x", "run --password # --api-key=# -u me:# x");
    expect_clean("Authorization: Basic bWU6cHc= then Bearer abc", "Authorization: # then Bearer #");
    expect_clean("login me password sesame7", "login me password #");
}

TEST(Secrets, AreKnownByTheirShape) {
    expect_clean("with hf_" + std::string(30, 'Q') + ",", "with #,");
    expect_clean("login 0123456789abcdef0123456789abcdef01234567", "login #");
    expect_clean("eyJhbGciOiJIUzI1NiJ9.e30.c2ln x", "# x");
    expect_clean("a Zm9vYmFyMTIzNDU2Nzg5MEFCQ0RFRkdISUpL b", "a # b");
}

TEST(Secrets, WhatDiagnosesRestOnStays) {
    for (const char* text :
         {"modprobe: ERROR: could not insert 'nvidia': Key was rejected by service",
          "the public key is not available: NO_PUBKEY A4B469963BF863CC", "tiktoken==0.7.0 tokenizers==0.19.1",
          "undefined symbol: _ZN3c104impl3cow23materialize_cow_storageERNS_11StorageImplE", "KeyError: 'sm_120'",
          "nvidia/cuda:12.4.1-devel@sha256:0a1b", "https://download.pytorch.org/whl/cu126", "PWD=/opt/app",
          "Signing key on EB693B3035CD5710E231E123A4B469963BF863CC", "/opt/auth:/opt/sk-learn-experiments-2026/bin",
          "hf_hub_download_with_retry", "/opt/a:/home/me@example.org/bin",
          "GPU-0a1b2c3d-0000-1111-2222-333344445555"}) {
        EXPECT_EQ(without_secrets(text), text);
    }
}

TEST(Secrets, LeaveAMachinesVariablesAndMessages) {
    Machine machine;
    machine.variables.items = {{"LD_LIBRARY_PATH", "/lib:https://me:pw@example.org/cuda"}};
    machine.missing_path_entries = {{"LD_LIBRARY_PATH", "pw@example.org/cuda"}};
    machine.driver.nvidia_smi.message = "licence server said token=abc";
    machine.python = PythonEnvironment{.executable = "/runs/key=1/bin/python"};
    machine = without_secrets(machine);
    EXPECT_EQ(machine.variable("LD_LIBRARY_PATH"), "/lib:https://<redacted>@example.org/cuda");
    EXPECT_EQ(machine.missing_path_entries.at(0).entry, "<redacted>");
    EXPECT_EQ(machine.driver.nvidia_smi.message, "licence server said token=<redacted>");
    EXPECT_EQ(machine.python->executable, "/runs/key=1/bin/python");
}

} // namespace
} // namespace cudacheck::testing
