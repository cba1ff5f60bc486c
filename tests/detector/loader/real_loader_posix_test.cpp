#include "cudacheck/core/lists.hpp"
#include "cudacheck/core/path.hpp"
#include "detector/loader/process_model.hpp"
#include "support/binaries.hpp"
#include "support/program.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <random>

#include <unistd.h>

namespace cudacheck::testing {
namespace {

constexpr int folder_count = 4;
constexpr int library_count = 6;

/// Libraries that need each other, scattered over folders, with every kind of search path.
class Tree {
public:
    Tree(const Scratch& scratch, unsigned seed, std::uint16_t machine)
        : scratch_(scratch), top_(std::to_string(seed)), random_(seed), machine_(machine) {
        for (int library = 0; library < library_count; ++library) {
            for (int folder = 0; folder < folder_count; ++folder) {
                add_copy(library, folder);
            }
        }
        ElfImage image = make_image(-1);
        add_once(image.needed, name_of(0));
        root = scratch.file(top_ + "/root/libroot.so", image.bytes());
        library_path = one_in(5) ? "" : search_path(false);
    }

    std::string root;
    std::string library_path;

private:
    static std::string name_of(int library) { return "libtree" + std::to_string(library) + ".so"; }
    std::string folder_of(unsigned long number) const { return top_ + "/f" + std::to_string(number); }
    bool one_in(unsigned count) { return random_() % count == 0; }

    std::string search_path(bool may_use_origin) {
        std::vector<std::string> entries;
        for (auto count = 1 + (random_() % 3); count > 0; --count) {
            const auto folder = random_() % folder_count;
            const std::vector<std::string> forms{scratch_.path(folder_of(folder)),
                                                 scratch_.path(folder_of(folder)) + "/",
                                                 "$ORIGIN/../f" + std::to_string(folder), "${ORIGIN}"};
            entries.push_back(forms[random_() % (may_use_origin ? 4 : 2)]);
        }
        return join(entries, ":");
    }

    ElfImage make_image(int library) {
        ElfImage image{.soname = library < 0 || one_in(4) ? "" : name_of(library), .machine = machine_};
        for (int other = 0; other < library_count; ++other) {
            if (other != library && one_in(3)) {
                image.needed.push_back(name_of(other));
            }
        }
        image.rpath = one_in(2) ? std::optional(search_path(true)) : std::nullopt;
        image.runpath = one_in(3) ? std::optional(search_path(true)) : std::nullopt;
        return image;
    }

    void add_copy(int library, int folder) {
        const std::string relative = folder_of(folder) + "/" + name_of(library);
        ElfImage image = make_image(library);
        scratch_.file(folder_of(folder) + "/keep");
        if (one_in(8)) {
            image.machine = 21;
            scratch_.file(relative, image.bytes());
        } else if (folder > 0 && one_in(6)) {
            ASSERT_EQ(::symlink(("../f0/" + name_of(library)).c_str(), scratch_.path(relative).c_str()), 0);
        } else if (!one_in(6)) {
            scratch_.file(relative, image.bytes());
        }
    }

    const Scratch& scratch_;
    std::string top_;
    std::mt19937 random_;
    std::uint16_t machine_;
};

// Both give the files in the order of loading, up to the first library that is not found.

std::vector<std::string> really_loaded(const std::string& loader, const Tree& tree) {
    const ProcessResult result = run_process({.arguments = {loader, tree.root},
                                              .environment = {{"LD_LIBRARY_PATH", tree.library_path},
                                                              {"LD_PRELOAD", std::nullopt},
                                                              {"LD_TRACE_LOADED_OBJECTS", "1"}}});
    std::vector<std::string> paths;
    for (const std::string_view line : lines(result.out)) {
        if (contains(line, "not found")) {
            paths.push_back("no " + std::string(words(line)[0]));
            break;
        }
        if (contains(line, "libtree")) {
            paths.push_back(normal_path(before(after(line, "=> ").value(), " (0x")));
        }
    }
    return paths;
}

std::vector<std::string> modelled(const Host& host, const Tree& tree) {
    ::setenv("LD_LIBRARY_PATH", tree.library_path.c_str(), 1);
    BinaryFiles files(host, 600);
    const auto process = start_process(files, "/no/such/program");
    process->open_file(tree.root);
    std::vector<std::string> paths;
    for (const ProcessModel::Lookup& lookup : process->requests()) {
        if (lookup.location.path.empty()) {
            paths.push_back("no " + lookup.name);
            break;
        }
        if (contains(lookup.name, "libtree")) {
            add_once(paths, normal_path(lookup.location.path));
        }
    }
    return paths;
}

TEST(LoaderModel, AgreesWithTheRealLoaderOnGeneratedTrees) {
    const auto host = make_native_host();
    const bool is_arm = host->identity().arch == CpuArch::Aarch64;
    const std::string loader = is_arm ? "/lib/ld-linux-aarch64.so.1" : "/lib64/ld-linux-x86-64.so.2";
    if (!host->exists(loader)) {
        GTEST_SKIP() << "glibc's loader is not at " << loader;
    }
    const std::string before_test = host->variable("LD_LIBRARY_PATH").value_or("");
    const Scratch scratch;
    std::size_t compared = 0;
    for (unsigned seed = 1; seed <= 300; ++seed) {
        const Tree tree(scratch, seed, is_arm ? 183 : 62);
        const std::vector<std::string> real = really_loaded(loader, tree);
        EXPECT_EQ(modelled(*host, tree), real) << "seed " << seed;
        compared += real.size();
    }
    ::setenv("LD_LIBRARY_PATH", before_test.c_str(), 1);
    EXPECT_GT(compared, 1000U);
}

TEST(LoaderModel, ReadsThisSystemsOwnCLibrary) {
    const auto host = make_native_host();
    BinaryFiles files(*host, 600);
    const auto& libc = files.get(start_process(files, "")->find("libc.so.6", "").path).elf;
    if (!host->identity().glibc) {
        GTEST_SKIP() << "the C library is not glibc";
    }
    ASSERT_TRUE(libc);
    EXPECT_TRUE(*libc->exports("malloc"));
    EXPECT_FALSE(*libc->exports("cudaMalloc"));
    EXPECT_THAT(*libc->defined_versions(), ::testing::Contains("GLIBC_2.17"));
}

} // namespace
} // namespace cudacheck::testing
