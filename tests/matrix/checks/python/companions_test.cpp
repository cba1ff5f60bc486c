#include "support/software_fixture.hpp"

namespace cudacheck::testing {
namespace {

class Companions : public SoftwareFixture {
protected:
    /// The severity of the mismatch, or nothing.
    std::string mismatch() const {
        const Findings all = findings(machine());
        const Finding* found =
            find_first(all, [](const Finding& one) { return one.id == FindingId::FrameworkPackageMismatch; });
        return found != nullptr ? std::string(name_of(found->severity)) : "";
    }

    FakeEnvironment venv{host};
};

TEST_F(Companions, TorchaudioComparesOnlyCudasMajorVersionFrom2_11_1) {
    venv.torch("2.14.0", "cu130");
    venv.companion("torchaudio", "2.11.1", "cu132", {"torch>=2.11"});
    EXPECT_EQ(mismatch(), "");
    venv.companion("torchaudio", "2.11.1", "cu126", {"torch>=2.11"});
    EXPECT_EQ(mismatch(), "error");
}

TEST_F(Companions, Torchaudio2_11_0StillComparesTheMinorVersion) {
    venv.torch("2.15.0", "cu132");
    venv.companion("torchaudio", "2.11.0", "cu130");
    EXPECT_EQ(mismatch(), "error");
}

TEST_F(Companions, TorchaudioComparedNothingBefore0_13) {
    venv.torch("1.12.1", "cu116");
    venv.companion("torchaudio", "0.12.1", "cu113", {"torch (==1.12.1)"});
    EXPECT_EQ(mismatch(), "");
}

TEST_F(Companions, TorchvisionComparedTheMinorVersionBefore0_16) {
    venv.torch("2.0.1", "cu118");
    venv.companion("torchvision", "0.15.2", "cu117", {"torch (==2.0.1)"});
    EXPECT_EQ(mismatch(), "error");
}

TEST_F(Companions, TheStableAbiServesLaterReleasesOnly) {
    venv.companion("torchvision", "0.29.0", "cu130", {"torch (==2.14.0)"});
    venv.torch("2.15.0", "cu132");
    EXPECT_EQ(mismatch(), "warning");
    venv.torch("2.13.0", "cu130");
    EXPECT_EQ(mismatch(), "error");
}

TEST_F(Companions, EveryLineThatRequiresTorchCounts) {
    venv.torch("2.7.1", "cu126");
    venv.companion("torchvision", "0.22.1", "cu126", {"torch>=2.4", "torch<2.7"});
    EXPECT_EQ(mismatch(), "error");
}

} // namespace
} // namespace cudacheck::testing
