#include "cudacheck/binary/elf.hpp"
#include "cudacheck/binary/gpu_code.hpp"
#include "cudacheck/binary/loader_cache.hpp"
#include "support/binaries.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

#include <random>

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Result<GpuBinary> read(const std::string& bytes) { return read_gpu_binary(MemoryBytes(bytes)); }

std::string targets(const GpuCode& code) {
    std::vector<std::string> names;
    for (const GpuTarget& target : code.sass) {
        names.push_back(target.sass_name());
    }
    for (const GpuTarget& target : code.ptx) {
        names.push_back(target.ptx_name());
    }
    return join(names, " ");
}

ElfImage library() {
    return {.soname = "libone.so.1",
            .needed = {"libcudart.so.13", "libc.so.6"},
            .rpath = "$ORIGIN/../lib",
            .exports = {{"answer", 42}, {"other", 7}},
            .imports = {"cudaMalloc"},
            .fatbins = fatbin("sm_90a sm_80 compute_80", 8, 4) + std::string(24, '\0') + fatbin("sm_100f sm_80"),
            .defined_version = "ONE_1",
            .needed_version = "libcudart.so.13"};
}

TEST(ElfReader, ReadsWhatTheLoaderIsTold) {
    const MemoryBytes bytes(library().bytes());
    const auto file = ElfFile::read(bytes);
    ASSERT_TRUE(file);
    EXPECT_EQ(file->linkage().soname, "libone.so.1");
    EXPECT_THAT(file->linkage().needed, ElementsAre("libcudart.so.13", "libc.so.6"));
    EXPECT_EQ(file->linkage().rpath, "$ORIGIN/../lib");
    EXPECT_FALSE(file->linkage().runpath);
    EXPECT_EQ(elf_arch(bytes), CpuArch::X86_64);
}

TEST(ElfReader, TellsExportsFromImports) {
    const MemoryBytes bytes(library().bytes());
    const ElfFile file = *ElfFile::read(bytes);
    EXPECT_THAT(*file.imports(), ElementsAre("cudaMalloc"));
    EXPECT_TRUE(*file.exports("other"));
    EXPECT_FALSE(*file.exports("cudaMalloc"));
    EXPECT_EQ(file.exported_number("answer"), 42U);
    EXPECT_THAT(*file.defined_versions(), ElementsAre("ONE_1"));
    EXPECT_EQ(file.needed_versions()->at(0).version, "libcudart.so.13");
}

TEST(GpuCodeReader, ListsTargetsWithTheirSuffixesAcrossPadding) {
    const auto binary = read(library().bytes());
    ASSERT_TRUE(binary);
    EXPECT_EQ(targets(binary->code), "sm_80 sm_90a sm_100f compute_80");
    EXPECT_EQ(binary->ptx_version, v("8.4"));
    EXPECT_EQ(binary->fatbin_count(), 2U);
}

TEST(GpuCodeReader, ReadsDllsFatbinsAndCubins) {
    const auto windows = read(dll({"cudart64_12.dll", "KERNEL32.dll"}, fatbin("sm_86")));
    ASSERT_TRUE(windows);
    EXPECT_EQ(targets(windows->code), "sm_86");
    EXPECT_THAT(windows->needed, ElementsAre("cudart64_12.dll", "KERNEL32.dll"));
    EXPECT_EQ(targets(read(fatbin("compute_120a"))->code), "compute_120a");
    EXPECT_EQ(targets(read(cubin(75))->code), "sm_75");
    EXPECT_EQ(read(cubin(75))->cuda, v("12.4"));
}

TEST(GpuCodeReader, DoesNotCountTheLinkersStub) {
    const auto binary = read(fatbin("") + fatbin_around(cubin(52, false), 52) + fatbin_around(cubin(80), 80));
    EXPECT_EQ(targets(binary->code), "sm_52 sm_80");
    ASSERT_EQ(binary->fatbin_count(), 1U);
    EXPECT_EQ(targets(binary->groups[0].code), "sm_80");
}

TEST(GpuCodeReader, ARareTargetDoesNotPrevail) {
    EXPECT_EQ(targets(read(fatbins(9, "sm_90") + fatbin("sm_89 sm_90"))->prevailing_code()), "sm_90");
}

TEST(GpuCodeReader, RareTargetsThatAddUpAllCount) {
    const auto binary = read(fatbins(2, "sm_80") + fatbins(2, "sm_86") + fatbins(3, "sm_90"));
    EXPECT_EQ(targets(binary->prevailing_code()), "sm_80 sm_86 sm_90");
}

TEST(GpuCodeReader, NamesWhatIsWrongWithAForeignFile) {
    EXPECT_EQ(read("").error().message, "it is empty");
    EXPECT_THAT(read("#!/bin/sh\n").error().message, HasSubstr("not an ELF, PE, fatbin or cubin"));
    EXPECT_THAT(read(library().bytes().replace(4, 1, "\1")).error().message, HasSubstr("32-bit"));
    EXPECT_THAT(read(fatbin("sm_80") + "something else entirely").error().message, HasSubstr("damaged"));
}

std::vector<std::string> one_of_each_format() {
    return {library().bytes(), dll({"a.dll"}, fatbin("sm_86")), fatbin_around(cubin(80), 80), cubin(80)};
}

TEST(GpuCodeReader, RefusesEveryCutOfEveryFormat) {
    for (const std::string& whole : one_of_each_format()) {
        for (std::size_t size = 0; size < whole.size(); ++size) {
            ASSERT_FALSE(read(whole.substr(0, size))) << size << " of " << whole.size();
        }
    }
}

TEST(GpuCodeReader, SurvivesDamageAnywhere) {
    std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed): the same input on every run.
    int refused = 0;
    for (const std::string& whole : one_of_each_format()) {
        for (int round = 0; round < 2000; ++round) {
            std::string bytes = whole;
            for (int hit = 0; hit < 4; ++hit) {
                const std::size_t at = random() % bytes.size();
                bytes[at] = static_cast<char>(random() % 2 == 0 ? 0xff : random());
            }
            const MemoryBytes source(bytes);
            refused += read_gpu_binary(source) ? 0 : 1;
            if (const auto file = ElfFile::read(source)) {
                const bool whole_tables =
                    file->imports() && file->exports("x") && file->needed_versions() && file->defined_versions();
                refused += whole_tables ? 0 : 1;
            }
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST(LoaderCacheReader, FindsTheFirstEntryForThisProcessor) {
    const std::string table =
        loader_cache({{"libcuda.so.1", "/first/libcuda.so.1"}, {"libcuda.so.1", "/second/libcuda.so.1"}});
    const std::string old_table = std::string("ld.so-1.7.0\0\1\0\0\0", 16) + std::string(16, '\0');
    for (const std::string& bytes : {table, old_table + table}) {
        const auto cache = LoaderCache::read(MemoryBytes(bytes), CpuArch::X86_64);
        ASSERT_TRUE(cache);
        EXPECT_EQ(cache->find("libcuda.so.1"), "/first/libcuda.so.1");
        EXPECT_FALSE(cache->find("libcuda.so"));
    }
    EXPECT_TRUE(LoaderCache::read(MemoryBytes(table), CpuArch::Aarch64)->entries.empty());
    EXPECT_FALSE(LoaderCache::read(MemoryBytes(table.substr(0, 70)), CpuArch::X86_64));
}

} // namespace
} // namespace cudacheck::testing
