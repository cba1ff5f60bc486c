#include "support/program.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/core/json_field.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* working_nvcc = "echo 'Cuda compilation tools, release 11.8, V11.8.89'";

std::vector<std::string> column(const JsonField& list, std::string_view key) {
    return list.list([&](const JsonField& item) { return item[key].text(); });
}

TEST(DoctorOnSoftware, AMissingNvccIsAFindingOnlyWhenAToolkitIsAskedFor) {
    const Sandbox sandbox;
    const Json unasked = sandbox.json({"doctor"});
    EXPECT_THAT(column(JsonField(unasked)["findings"], "id"), Not(Contains("toolkit-missing")));
    const Json asked = sandbox.json({"doctor", "--toolkit"});
    EXPECT_THAT(column(JsonField(asked)["findings"], "id"), Contains("toolkit-missing"));
}

TEST(DoctorOnSoftware, ItAsksNvccAndGccAndHoldsThemAgainstEachOther) {
    Sandbox sandbox;
    sandbox.script("usr/local/cuda-11.8/bin/nvcc", working_nvcc);
    sandbox.script("usr/bin/gcc", "echo 'gcc (GCC) 13.2.0'");
    sandbox.set("PATH", "/usr/local/cuda-11.8/bin:/usr/bin");
    const Json report = sandbox.json({"doctor"});
    const JsonField toolkit = JsonField(report)["machine"]["toolkits"].items().at(0);
    EXPECT_EQ(toolkit["version"].text(), "11.8.89");
    EXPECT_TRUE(toolkit["active"].flag());
    EXPECT_THAT(column(JsonField(report)["findings"], "id"), Contains("host-compiler-unsupported"));
}

TEST(DoctorOnSoftware, AnNvccThatHangsCrashesOrBabblesCostsOneLine) {
    for (const char* body : {"exec /bin/sleep 600", "kill -SEGV $$", "exec /usr/bin/yes", "printf '\\377\\033[2J'"}) {
        Sandbox sandbox;
        sandbox.script("opt/cuda/bin/nvcc", body);
        sandbox.file("opt/cuda/version.txt", "CUDA Version 10.2.89\n");
        sandbox.set("PATH", "/opt/cuda/bin");
        const Json report = sandbox.json({"doctor", "--timeout", "3"});
        const JsonField machine = JsonField(report)["machine"];
        EXPECT_THAT(column(machine["unobserved"], "fact"), Contains("nvcc")) << body;
        EXPECT_THAT(column(machine["toolkits"], "version"), Contains("10.2.89")) << body;
    }
}

TEST(DoctorOnSoftware, ItReadsTheNamedEnvironmentAndRefusesWhatIsNone) {
    const Sandbox sandbox;
    sandbox.file("env/pyvenv.cfg", "version = 3.12.3\n");
    sandbox.script("env/bin/python", "exit 1");
    sandbox.file("env/lib/python3.12/site-packages/torch/version.py", "__version__ = '2.7.1+cu126'\ncuda = '12.6'\n");
    const Json report = sandbox.json({"doctor", "--python", "/env"});
    EXPECT_THAT(column(JsonField(report)["machine"]["frameworks"], "cuda"), Contains("12.6"));
    const ProcessResult refused = sandbox.run({"doctor", "--python", "/env/lib"});
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.err, HasSubstr("no Python interpreter"));
}

} // namespace
} // namespace cudacheck::testing
