#include "installer/methods.hpp"

#include "cudacheck/core/result.hpp"
#include "cudacheck/matrix/rules/availability.hpp"
#include "cudacheck/tables/archives.hpp"
#include "support/user_site.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// The folder that the first action makes its own.
std::optional<OwnFolder> claimed(const Steps& steps) {
    const auto* claim = steps.at(0).actions.at(0).get<action::ClaimFolder>();
    return claim != nullptr ? std::optional(claim->folder) : std::nullopt;
}

class Rootless : public UserSite {
protected:
    Selection selection{.method = Method::Archive,
                        .toolkit = ToolkitChoice{.version = v("12.6.3")},
                        .cudnn = CudnnChoice{v("9.10.2.21"), 12}};
};

TEST_F(Rootless, EveryOfferedArchiveHasACompilerAndChecksumsAndNeedsNoRoot) {
    for (const auto& [family, arch] :
         {std::pair(OsFamily::Linux, CpuArch::X86_64), std::pair(OsFamily::Linux, CpuArch::Aarch64),
          std::pair(OsFamily::Windows, CpuArch::X86_64)}) {
        machine.system.family = family;
        machine.system.arch = arch;
        const std::vector<Version> toolkits = toolkits_offered(Method::Archive, machine.system, site.tables);
        ASSERT_THAT(toolkits, Not(IsEmpty()));
        for (const Version& cuda : toolkits) {
            selection.toolkit->version = cuda;
            const std::vector<Version> cudnns = cudnns_offered(Method::Archive, machine.system, cuda, site.tables);
            ASSERT_THAT(cudnns, Not(IsEmpty())) << cuda;
            selection.cudnn = CudnnChoice{cudnns.back(), cuda.major()};
            const Steps steps = archive_steps(selection, site);
            EXPECT_THAT(commands_of(steps), AllOf(HasSubstr("cuda_nvcc-"), HasSubstr("cuda_cudart-"),
                                                  HasSubstr("cudnn-"), Not(HasSubstr("sudo"))));
            for (const Step& step : steps) {
                EXPECT_FALSE(step.needs_root()) << step.title;
                EXPECT_THAT(step.note, Not(HasSubstr("No checksum")));
            }
        }
    }
}

TEST_F(Rootless, EveryMethodClaimsItsPrefixBeforeAnythingGoesIntoIt) {
    options.prefix = "/data";
    for (const Method method : {Method::Archive, Method::Runfile, Method::Conda}) {
        selection.method = method;
        const auto folder = claimed(steps_for(selection, site));
        ASSERT_TRUE(folder) << name_of(method);
        EXPECT_EQ(folder->path, "/data");
        EXPECT_THAT(folder->content, HasSubstr("CUDA 12.6"));
    }
}

TEST_F(Rootless, CudnnMayJoinTheToolkitInItsPrefix) {
    options.prefix = "/data";
    selection.toolkit->installed = Toolkit{.path = "/data"};
    EXPECT_FALSE(claimed(archive_steps(selection, site)));
    selection.toolkit->installed->path = "/usr/local/cuda-12.6";
    EXPECT_TRUE(claimed(archive_steps(selection, site)));
}

TEST_F(Rootless, APrefixThatCannotGoOnThePathIsRefused) {
    options.prefix = "/a:b";
    EXPECT_THROW(archive_steps(selection, site), InputError);
}

TEST_F(Rootless, CudnnForAnInstalledToolkitGetsAFolderOfItsOwn) {
    selection.toolkit->installed = Toolkit{.path = "/usr/local/cuda-12.6"};
    EXPECT_THAT(commands_of(archive_steps(selection, site)),
                AllOf(HasSubstr("cudnn-9.10-cuda12/lib64"), HasSubstr("CPATH"), Not(HasSubstr("/usr/local"))));
    selection.cudnn->installed = true;
    EXPECT_THAT(archive_steps(selection, site), IsEmpty());
}

TEST_F(Rootless, CondaNeverRecreatesAnEnvironmentOrTouchesItsBase) {
    selection.method = Method::Conda;
    machine.python = PythonEnvironment{
        .executable = "/c/bin/python", .prefix = "/c", .kind = PythonEnvironment::Kind::Conda, .is_conda_base = true};
    EXPECT_THAT(scripted(conda_steps(selection, site).at(0)).all_commands(),
                ElementsAre(HasSubstr("! test -e ~/.conda/envs/cuda-12.6/conda-meta; then conda create"),
                            HasSubstr("cuda-toolkit=12.6 cudnn=9.10.2 cuda-version=12.6")));
    EXPECT_THAT(scripted(verification_step(selection, site)).all_commands().at(0),
                HasSubstr("conda run -p ~/.conda/envs/cuda-12.6 "));

    machine.python->is_conda_base = false;
    machine.variables.items = {{"MAMBA_EXE", "/bin/micromamba"}};
    selection.toolkit->version = v("12.6.1");
    EXPECT_THAT(scripted(conda_steps(selection, site).at(0)).all_commands(),
                ElementsAre(HasSubstr("/bin/micromamba install -y -p /c -c conda-forge cuda-toolkit=12.6.1 ")));
}

TEST_F(Rootless, CondasCudnnNeedsItsGlibc) {
    machine.system.glibc = v("2.17");
    EXPECT_THAT(cudnns_offered(Method::Conda, machine.system, v("12.6"), site.tables), ElementsAre(v("8.9.7.29")));
}

TEST(ArchiveTable, RefusesAnotherHostAndValuesThatAreNotNamesOrChecksums) {
    const std::string file(ToolkitArchiveTable::file);
    for (const auto& [from, to] : {std::pair("download.nvidia.com/", "download.nvidia.com.example.org/"),
                                   std::pair("\"cuda_nvcc\"", "\"../nvcc\""), std::pair("\"48e35be3", "\"$(id)xxx")}) {
        const Tables tables(Tables::Files{{file, replace_all(embedded_tables().text(file), from, to)}});
        EXPECT_THROW(tables.get<ToolkitArchiveTable>(), InputError) << to;
    }
}

} // namespace
} // namespace cudacheck::testing
