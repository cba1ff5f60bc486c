"""What `undo` does when more has happened than one `fix`."""

from interruptions import by_name
from scenario import require


def with_a_package_that_needs_the_new_ones(runner):
    runner.break_it()
    runner.fix_to_the_end()
    runner.expect("uv -q pip install torchvision", "nothing could be added")
    status, output = runner.machine.run("cudacheck undo --yes")
    require(status == 3 and "torchvision was" in " ".join(output.split()), "undo does not object", output)
    runner.expect("uses_gpu torch; uv -q pip uninstall torchvision", "undo changed something")
    runner.expect("cudacheck undo --yes && ! uses_gpu torch", "undo does not go on once it is gone")


def after_two_fixes_that_did_not_help(runner):
    runner.break_it()
    before = runner.machine.state()
    runner.expect("lasting export UV_FROZEN=1", "the lock file could not be frozen")
    for _ in range(2):
        status, report, text = runner.fix()
        require(status == 1 and [one["result"] for one in report["attempts"]] == ["outlived"], "it goes on", text)
    log = runner.expect("sed -i /UV_FROZEN/d ~/.bashrc; cudacheck undo --yes", "undo failed")
    require(runner.machine.state() == before, "undo left a difference", log)


def with_the_environment_gone(runner):
    runner.break_it()
    runner.fix_to_the_end()
    status, output = runner.machine.run("rm -r env; cudacheck undo --yes")
    require(status == 3 and "is no longer there" in " ".join(output.split()), "undo does not say why", output)


TRIALS = [
    (by_name("uv: a CPU build of torch"), with_a_package_that_needs_the_new_ones),
    (by_name("uv project: its environment"), after_two_fixes_that_did_not_help),
    (by_name("uv: a CPU build of torch"), with_the_environment_gone),
]
