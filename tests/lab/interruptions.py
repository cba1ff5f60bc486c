"""With `fix` killed at each command, or the disk full, what worked before still works and the next run finishes."""

import os
import shutil

from python_scenarios import PIP, UV
from scenario import Runner, require

# Stands in front of pip or uv. At the call whose number is in ~/fault it runs the rest of that file.
COUNTER = r"""
echo >>~/calls
read -r number moment fault <~/fault || true
[ "$(wc -l <~/calls)" = "$number" ] || exec "$@"
[ "$moment" = before ] || "$@"
: >~/fault
eval "$fault"
"""
WRAP = {
    "pip": r"""main=$(echo env/lib/*/site-packages/pip/__main__.py); mv $main ${main%/*}/real_main.py
        echo 'import os, sys; os.execvp("bash", ["bash", os.environ["HOME"] + "/counter", sys.executable, "-m",
              "pip.real_main", *sys.argv[1:]])' >$main""",
    "uv": r"""real=$(readlink ~/bin/uv); rm ~/bin/uv
        printf '#!/bin/sh\nexec bash ~/counter %s "$@"\n' "$real" >~/bin/uv; chmod +x ~/bin/uv""",
}
# What the terminal's user, the out-of-memory killer and a power cut do. The terminal leads the process group.
KILLS = {
    "Ctrl-C": "kill -INT 0; sleep 60",
    "cudacheck is killed": "pkill -KILL -g 0 -x cudacheck",
    "all is killed": "kill -KILL 0",
}


def by_name(name):
    return next(scenario for scenario in PIP + UV if scenario.name.startswith(name))


class Interrupter(Runner):
    IMPORTS = "$(ls ~/work/*/bin/python) -c 'import torch'"

    def wrap(self):
        self.break_it()
        (self.machine.home / "counter").write_text(COUNTER)
        self.expect(f": >~/fault; {WRAP[self.scenario.name.split()[0].strip(':')]}", "the tool cannot be wrapped")

    def break_is_back(self, log):
        causes, text = self.causes()
        require([cause["id"] for cause in causes] == [self.scenario.finding], "undo left another state", log + text)

    def call_fix(self):
        return self.machine.run(f"cudacheck fix --yes --allow-removal --skip-checks {self.machine.hosts}")

    def killed_at_each_command(self):
        self.wrap()
        self.expect(": >~/calls", "the calls cannot be counted")
        self.fix_to_the_end()
        calls = (self.machine.home / "calls").read_text().count("\n")
        require(calls > 1, "the wrapper counts nothing")
        for number in range(1, calls + 1):
            for kind, kill in KILLS.items():
                moment = "before" if kind == "Ctrl-C" else "after"
                where = f"{kind} {moment} command {number}"
                self.break_is_back(self.expect("cudacheck undo --yes", "undo failed"))
                self.expect(f": >~/calls; echo '{number} {moment} {kill}' >~/fault", "no fault could be set")
                status, log = self.call_fix()
                require(status != 0, f"{where}: it went unnoticed", log)
                # With every process gone, nothing can put the old packages back until the next run.
                if kind != "all is killed":
                    self.expect(self.IMPORTS, f"{where}: torch is gone\n{log}")
                self.ask_the_real_tool(f"{where}\n{log}{self.fix_to_the_end()}")

    def with_the_disk_full(self):
        """The home folder must be on a small disk of its own, of which more is left free each time."""
        self.break_it()
        require(shutil.disk_usage(self.machine.home).total < 1 << 30, "this disk is too large to fill")
        filler = self.machine.folder / "filler"
        failures = 0
        for free in range(0, 2048, 8):
            with filler.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(filler).free - (free << 10))
            status, log = self.call_fix()
            filler.unlink()
            self.expect(self.IMPORTS, f"with {free} KiB free: torch is gone\n{log}")
            self.ask_the_real_tool(f"with {free} KiB free\n{log}{self.fix_to_the_end()}")
            self.expect("cudacheck undo --yes; rm -rf ~/.cache", "undo failed")
            self.break_is_back(log)
            if status == 0:
                break
            failures += 1
        require(failures > 2, "the full disk stops nothing")
        return f"{failures} sizes of free space stopped it"


SCENARIOS = [
    by_name(name) for name in ("pip: torch for CUDA 13", "uv: torch for CUDA 13", "uv project: its environment")
]
