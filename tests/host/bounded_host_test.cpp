#include "cudacheck/host/bounded_host.hpp"
#include "cudacheck/host/side_job.hpp"
#include "support/fake_host.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

class HostWithDeadMount : public FakeHost {
public:
    Result<FileInfo> stat(const std::string& /*path*/) const override {
        while (true) {
            std::this_thread::sleep_for(std::chrono::hours(1));
        }
    }
};

TEST(BoundedHost, NeverTakesSilenceForAMissingFile) {
    // Stuck calls go on referring to these.
    static const auto* const inner = new HostWithDeadMount;
    static const auto* const host = new BoundedHost(*inner, 1);
    const auto info = host->stat("/nfs/a");
    EXPECT_FALSE(info || info.not_found());
    SideJob<bool> probe([] { return host->exists("/nfs/b"); });
    EXPECT_THROW(probe.get(), std::runtime_error);
    EXPECT_THAT(host->unanswered(), ::testing::ElementsAre("/nfs/a", "/nfs/b"));
}

TEST(BoundedHost, PassesAnswersOn) {
    FakeHost inner;
    inner.file("/etc/a", "text");
    const BoundedHost host(inner, 300);
    EXPECT_EQ(host.read("/etc/a").value_or(""), "text");
    EXPECT_TRUE(host.stat("/etc/b").not_found());
    EXPECT_THAT(host.unanswered(), ::testing::IsEmpty());
}

} // namespace
} // namespace cudacheck::testing
