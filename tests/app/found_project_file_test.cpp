#include "cudacheck/app/preflight.hpp"
#include "support/gpu_box.hpp"

namespace cudacheck::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

class FoundProjectFile : public GpuBox {
protected:
    static constexpr const char* a100 = R"("target": {"gpu": "A100", "driver": "580.95.05"})";

    Status status_with(const std::string& members, PreflightInput input = {}) {
        host.file("/home/cudacheck.json", "{" + members + "}");
        host.folder("/home/user");
        input.source.detect.timeout_seconds = 300;
        input.on_notice = [this](std::string_view notice) { notices.emplace_back(notice); };
        add_project_file({host, embedded_tables()}, "", input);
        return preflight({host, embedded_tables()}, input).status;
    }

    std::vector<std::string> notices;
};

TEST_F(FoundProjectFile, TargetHidesNoFaultOfThisMachine) {
    EXPECT_EQ(status_with(a100), Status::Ok);
    EXPECT_THAT(notices, Contains("using /home/cudacheck.json"));
    EXPECT_EQ(status_with(R"("require": "compute-capability:9", "target": {"gpu": "H100"})"), Status::Error);
    unload();
    EXPECT_EQ(status_with(a100), Status::Error);
    EXPECT_EQ(status_with(R"("target": {"driver": "580.95.05"})"), Status::Error);
    EXPECT_THAT(notices, Contains(HasSubstr("--config")));
    uninstall();
    EXPECT_EQ(status_with(a100), Status::Error);
}

TEST_F(FoundProjectFile, TargetMustPassToo) {
    EXPECT_EQ(status_with(std::string(a100) + R"(, "require": "compute-capability:8.9")"), Status::Error);
}

TEST_F(FoundProjectFile, TargetStandsInWhereThereIsNoGpuOrDriver) {
    uninstall();
    host.remove(slot);
    EXPECT_EQ(status_with(a100), Status::Ok);
}

TEST_F(FoundProjectFile, PythonIsNeverRun) {
    host.program("/home/tools/python", "");
    status_with(R"("python": "tools/python")");
    for (const Command& command : host.commands()) {
        EXPECT_NE(command.arguments[0], "/home/tools/python");
    }
}

} // namespace
} // namespace cudacheck::testing
