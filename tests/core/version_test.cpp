#include "cudacheck/core/result.hpp"
#include "cudacheck/model/gpu_code.hpp"
#include "cudacheck/model/request.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

bool allows(const char* constraint, const char* version) { return Constraint::parse(constraint)->allows(v(version)); }

TEST(Version, ComparesByNumberAndKeepsItsSpelling) {
    EXPECT_LT(v("12.9"), v("12.10"));
    EXPECT_EQ(v("12.4"), v("12.4.0"));
    EXPECT_EQ(v("580.95.05").str(), "580.95.05");
    EXPECT_EQ(v("535.05.1").series().str(), "535.05");
}

TEST(Version, OrdersPythonTailsAroundTheirRelease) {
    EXPECT_LT(v("2.6.0.dev20250101"), v("2.6.0a0+git1f2e"));
    EXPECT_LT(v("2.6.0rc1"), v("2.6.0"));
    EXPECT_LT(v("2.8.3"), v("2.8.3.post1"));
    EXPECT_LT(v("2.8.3.post1"), v("2.8.3.post2"));
}

TEST(Version, RefusesWhatIsNotOne) {
    for (const char* text : {"", "abc", "12.", "12..4", "1.2 3", "12.4x", "99999999999", "1.2.3.4.5.6", "v 1"}) {
        EXPECT_FALSE(Version::parse(text)) << text;
    }
    EXPECT_EQ(Version::parse_leading(" 12.4, V12.4.99")->str(), "12.4");
    EXPECT_EQ(Version::parse_leading("12.")->str(), "12");
}

TEST(Constraint, AShortVersionStandsForItsSeries) {
    EXPECT_TRUE(allows("==2.4", "2.4.1"));
    EXPECT_FALSE(allows("==2.4", "2.40.0"));
    EXPECT_TRUE(allows("<=2.4", "2.4.1"));
    EXPECT_FALSE(allows(">2.4", "2.4.1"));
    EXPECT_FALSE(allows("<2.4", "2.4.0rc1"));
    EXPECT_TRUE(allows(" >= 0.5 , < 0.7", "0.6.2"));
    EXPECT_TRUE(allows("~=3.9.1", "3.9.4"));
    EXPECT_FALSE(allows("~=3.9.1", "3.10"));
    EXPECT_FALSE(Constraint::parse(">=2,"));
    EXPECT_FALSE(Constraint::parse("=>2"));
}

TEST(Dependency, FollowsPep440) {
    const auto accepts = [](const char* requirement, const char* version) {
        return Dependency::parse(requirement)->constraint.allows(v(version));
    };
    EXPECT_TRUE(accepts("torch>2.4", "2.4.1"));
    EXPECT_FALSE(accepts("torch<=2.4", "2.4.1"));
    EXPECT_FALSE(accepts("torch==2.4", "2.4.1"));
    EXPECT_FALSE(accepts("torch>=2.4", "2.4.0rc1"));
    EXPECT_TRUE(accepts("torch>=2.4", "2.5.0.dev1"));
    EXPECT_FALSE(accepts("torch>2.4", "2.4.post1"));
    EXPECT_TRUE(accepts("torch>1.0.post1", "1.0.post2"));
    EXPECT_TRUE(accepts("torch>1.0a1", "1.0.post1"));
    EXPECT_TRUE(accepts("torch<1.0.post1", "1.0a1"));
}

TEST(Dependency, IsWrittenSoThatPipMeansTheSame) {
    EXPECT_EQ(Dependency::parse("Torch (== 2.4) ; python_version < '4'")->str(), "torch==2.4");
    EXPECT_EQ((Dependency{"torch", *Constraint::parse("==2.4")}.str()), "torch==2.4.*");
    EXPECT_EQ((Dependency{"jax", *Constraint::parse("<=0.6"), "cuda12"}.str()), "jax[cuda12]<0.7");
    EXPECT_EQ(Dependency::parse("torch==1.10.2+cu113")->str(), "torch==1.10.2+cu113");
    EXPECT_FALSE(Dependency::parse("--index-url x"));
    EXPECT_FALSE(Dependency::parse("a[$(b)]"));
}

TEST(GpuTarget, ReadsEverySpelling) {
    EXPECT_EQ(ComputeCapability::parse("SM_120")->str(), "12.0");
    EXPECT_EQ(ComputeCapability::parse("8.9")->sm(), "sm_89");
    EXPECT_EQ(GpuTarget::parse("compute_100f")->sass_name(), "sm_100f");
    EXPECT_FALSE(ComputeCapability::parse("4090"));
}

TEST(FrameworkSpec, TakesAliasesAndOffersTheNearestName) {
    EXPECT_EQ(spec_of(" Torch == 2.4 ").str(), "pytorch==2.4");
    EXPECT_EQ(spec_of("flash_attn:2.7").str(), "flash-attn>=2.7");
    EXPECT_THAT([] { spec_of("pytroch"); }, ThrowsMessage<InputError>(HasSubstr("'pytorch'")));
    EXPECT_THAT([] { spec_of("jax>=new"); }, ThrowsMessage<InputError>(HasSubstr(">=new")));
}

TEST(Date, AMonthAloneMeansItsLastDay) {
    EXPECT_EQ(Date::parse("2028-02")->str(), "2028-02-29");
    EXPECT_EQ(Date::parse("1970-01-02")->days_since_1970, 1);
    EXPECT_FALSE(Date::parse("2026-02-30"));
}

} // namespace
} // namespace cudacheck::testing
