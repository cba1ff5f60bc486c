#pragma once

#include "cudacheck/core/text.hpp"
#include "cudacheck/host/terminal.hpp"
#include "support/web_server.hpp"

#include <gmock/gmock.h>

namespace cudacheck::testing {

/// A user of Ubuntu with no GPU, whose home is also the root of all that the program sees.
class PipUser : public ::testing::Test {
protected:
    static constexpr const char* journal = ".local/state/cudacheck/install/journal.json";
    static constexpr const char* torch_version = "env/lib/python3.12/site-packages/torch/version.py";

    // Stands in for pip, and for a safeguard that keeps nothing. The file `hook` runs in the middle of an install.
    static constexpr const char* fake_python =
        R"sh(case $3 in save | finish | restore | *rmtree*) exit 0 ;; show) exit 1 ;; esac
[ "$2" = pip ] || exit 1
note "$3"
torch=$HOME/env/lib/python3.12/site-packages/torch
case $3 in
uninstall) rm -rf "$torch" "$torch"-* ;;
install)
    echo "pip was given $*"
    [ ! -f "$HOME/hook" ] || . "$HOME/hook"
    mkdir -p "$torch"
    printf '%s\n' "__version__ = '2.7.1+cu126'" "cuda = '12.6'" >"$torch/version.py"
esac)sh";

    PipUser() {
        user.variables["CUDACHECK_SYSROOT"] = user.path();
        user.variables["PATH"] = user.path("bin") + ":/usr/bin:/bin";
        user.file("etc/os-release", "ID=ubuntu\nVERSION_ID=\"24.04\"\nNAME=Ubuntu\n");
        user.file("sys/bus/pci/devices/0000:00:00.0/vendor", "0x8086\n");
        user.file("proc/sys/kernel/random/boot_id", "first-boot\n");
        user.file("env/pyvenv.cfg", "version = 3.12.3\n");
        user.file("env/lib/python3.12/site-packages/pip/__init__.py");
        user.script("env/bin/python", fake_python);
        user.file("notes");
        user.script("bin/note", R"(printf '%s;' "$*" >>"$HOME/notes")");
        for (const std::string program : {"sudo", "apt-get"}) {
            user.script("bin/" + program, "note " + program + "; exit 1");
        }
    }

    void add_cpu_torch() const {
        user.file(torch_version, "__version__ = '2.7.1+cpu'\ncuda = None\n");
        user.file("env/lib/python3.12/site-packages/torch-2.7.1+cpu.dist-info/METADATA",
                  "Name: torch\nVersion: 2.7.1+cpu\n");
    }

    void add_h200() const {
        const std::string library = read_input(built_file("tests/libfake_driver.so"), 1U << 28U).value_or("");
        user.file("usr/lib/libnvidia-ml.so.1", library);
        user.file("usr/lib/libcuda.so.1", library);
    }

    /// Gives both streams, with prose unwrapped.
    std::string expect_call(int status, const std::vector<std::string>& arguments) const {
        const ProcessResult result = user.run(arguments);
        const std::string text = result.out + result.err;
        EXPECT_EQ(result.code, status) << text;
        return replace_all(text, "\n", " ");
    }

    NetUser user;
};

} // namespace cudacheck::testing
