#include "cudacheck/app/plan.hpp"
#include "support/fake_software.hpp"
#include "support/tables.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

TEST(TorchPins, AnyInstalledPackagesRequirementBindsThePlanButNotItsExtras) {
    FakeHost host;
    const FakeEnvironment environment(host);
    environment.package("my_model", "1.0", {"torch<2.7,>=2.1", "numpy"});
    environment.package("other", "2.0", {"torch==2.0.1; extra == 'old'"});
    const PlanInput input{.source = {.gpus = {"A100"}, .driver = "580.95.05"},
                          .request = {.needs = {.frameworks = {{framework_named("pytorch")}}}}};
    const Solution solution = make_plan({host, embedded_tables()}, input).solution;
    ASSERT_TRUE(solution.selection);
    EXPECT_EQ(solution.selection->frameworks.at(0).version, v("2.6.0"));
    EXPECT_THAT(solution.reasons, ::testing::Contains(::testing::HasSubstr("installed my-model 1.0")));
}

} // namespace
} // namespace cudacheck::testing
