"""run.py PROGRAM GROUP [WORD...]: runs a group of the lab's scenarios, or those whose names hold every word.

LAB_DRIVER names the made-up driver's library, and LAB_CACHE the folder for real downloads and the virtual machine.
LAB_VERBOSE=1 shows what cudacheck printed.
"""

import contextlib
import os
import signal
import sys
import tempfile
import time

import afterwards
import interruptions
import manager_scenarios
import python_scenarios
import system_scenarios
import variable_scenarios
from home_machine import HomeMachine, make_pip_venv
from interruptions import Interrupter
from scenario import Failure, Runner
from stand_ins import Index
from virtual_machine import VirtualMachine


def both_ways(scenarios):
    return [(scenario, way) for scenario in scenarios for way in (Runner.by_fix, Runner.by_pasting)]


GROUPS = {
    "pip": both_ways(python_scenarios.PIP),
    "uv": both_ways(python_scenarios.UV),
    "afterwards": afterwards.TRIALS,
    "variables": both_ways(variable_scenarios.VARIABLES),
    "interruptions": [(one, Interrupter.killed_at_each_command) for one in interruptions.SCENARIOS],
    "full-disk": [(one, Interrupter.with_the_disk_full) for one in interruptions.SCENARIOS],
    "managers": both_ways(manager_scenarios.POETRY + manager_scenarios.REAL_PACKAGES),
    "system": both_ways(system_scenarios.SYSTEM),
}


def machine_maker(program, group, scratch):
    if group == "system":
        return lambda scenario: VirtualMachine(program, os.environ["LAB_CACHE"], scenario.disk)
    index = Index()
    if group in ("pip", "interruptions", "full-disk"):
        make_pip_venv(f"{scratch}/venv")
    return lambda scenario: HomeMachine(
        program,
        index,
        f"{scratch}/venv",
        os.environ["LAB_CACHE"] if scenario in manager_scenarios.REAL_PACKAGES else None,
    )


def main(program, group, *words):
    # A script's background jobs ignore Ctrl-C and hand that on, where a terminal's commands would not.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    trials = [(one, way) for one, way in GROUPS[group] if all(word in f"{one.name} {way.__name__}" for word in words)]
    runner = Interrupter if group in ("interruptions", "full-disk") else Runner
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        make_machine = machine_maker(os.path.abspath(program), group, scratch)
        for scenario, way in trials:
            started = time.monotonic()
            with contextlib.closing(make_machine(scenario)) as machine:
                try:
                    verdict, log = "ok  ", way(runner(machine, scenario))
                except Failure as failure:
                    verdict, log, failed = "FAIL", str(failure), failed + 1
            print(f"{verdict} {scenario.name} ({way.__name__}, {time.monotonic() - started:.0f} s)", flush=True)
            if log and (verdict == "FAIL" or os.environ.get("LAB_VERBOSE")):
                print(log, flush=True)
    print(f"{len(trials) - failed} of {len(trials)} passed")
    return 1 if failed or not trials else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
