"""Whatever fails while a build of PyTorch is replaced, the old one or the new one imports."""

import os
import shutil
import sys
import time
import unittest

from user_home import NEW, OLD, PROGRAM, SITE, UserHome, companion, helper, old_cudnn, torch, wheel

# cudacheck leads the session, and so the process group.
LEADER = "$(cut -d' ' -f5 /proc/$$/stat)"
FAULTS = {
    "an error": "exit 9",
    "Ctrl-C": "kill -INT 0; sleep 60",
    "a request to stop": f"kill -TERM {LEADER}; sleep 60",
}


class Replacing:
    installer = ""
    download = ""

    def setUp(self):
        super().setUp()
        self.env = self.environment("env", self.installer, torch(OLD), helper(1), old_cudnn())
        self.before = self.contents(self.env)
        self.serve_new_torch()
        self.command = self.install("--python", self.env)

    def expect_as_before(self):
        self.assertEqual(self.torch_in(self.env), OLD)
        self.assertEqual(self.contents(self.env), self.before)

    def expect_replaced(self, *command):
        self.expect(0, *command)
        self.assertEqual(self.torch_in(self.env), NEW)
        self.assertFalse(list(self.env.rglob(".cudacheck-s*")))

    def fail_after_the_install(self, fault):
        # uv's download is an install too.
        self.write("after-uninstall", f"cat >\"$HOME/after-install\" <<'END'\n{fault}\nEND")

    def test_a_fault_at_each_step_leaves_the_environment_as_it_was(self):
        for name, fault in FAULTS.items():
            for moment in (f"before-{self.download}", "after-uninstall", "end"):
                with self.subTest(fault=name, moment=moment):
                    if moment == "end":
                        self.fail_after_the_install(fault)
                    else:
                        self.write(moment, fault)
                    self.expect(1, *self.command)
                    self.assertFalse(list(self.home.glob("after-*")))
                    self.expect_as_before()
        self.expect_replaced(*self.command)

    def test_a_killed_cudacheck_leaves_a_torch_and_the_next_run_goes_on(self):
        self.write("after-uninstall", f"kill -KILL {LEADER}")
        self.expect(-9, *self.command)
        # The step's own shell sees it through.
        for _ in range(3000):
            if (self.env / SITE / ".cudacheck-saved").exists():
                time.sleep(0.1)
        self.assertIn(self.torch_in(self.env), (OLD, NEW))
        self.expect_replaced(*self.command)

    def crash_and_add_files(self):
        """Everything dies while a new torch is there that does not import. The user then goes on working."""
        self.index.add(torch(NEW, start="raise OSError\n"))
        self.fail_after_the_install("kill -KILL 0")
        self.expect(-9, *self.command)
        self.write(f"env/{SITE}/mine.py", "mine")
        self.write(f"env/{SITE}/torch/patch.py", "mine too")

    def test_a_run_after_a_crash_that_fails_too_puts_the_old_torch_back_and_loses_nothing(self):
        self.crash_and_add_files()
        self.assertIn("were in the way", self.expect(1, *self.command))
        self.assertEqual(self.torch_in(self.env), OLD)
        self.assertTrue((self.env / SITE / "mine.py").exists())
        self.assertEqual([file.read_text() for file in self.env.rglob("patch.py")], ["mine too"])

    def test_a_run_after_a_crash_keeps_what_was_added_since(self):
        self.crash_and_add_files()
        self.serve_new_torch()
        self.start(*self.command)
        self.assertIn(self.torch_in(self.env), (OLD, NEW))
        self.assertTrue((self.env / SITE / "mine.py").exists())

    def test_pasted_steps_keep_torch_if_the_index_fails_after_the_download(self):
        self.env = self.environment("plain", self.installer, torch(OLD), helper(1))
        download, change = self.plan(*self.wanted(), "--python", self.env)["steps"][:2]
        self.expect(0, "sh", "-c", "\n".join(download["commands"]))
        self.index.files.clear()
        self.start("sh", "-c", "\n".join(change["commands"]))
        self.assertIn(self.torch_in(self.env), (OLD, NEW))

    def test_an_environment_in_the_default_place_is_planned_for_as_it_is(self):
        name = f".venvs/cuda-py{sys.version_info.major}{sys.version_info.minor}"
        self.env = self.environment(name, self.installer, torch(OLD), helper(1))
        flags = ["--python-version", f"{sys.version_info.major}.{sys.version_info.minor}"]
        self.assertIn("--allow-removal", self.expect(2, PROGRAM, "install", "--yes", *self.wanted(), *flags))
        self.expect_replaced(*self.install(*flags))

    def test_a_failed_download_does_not_pass_for_a_finished_one(self):
        self.index.files.pop(helper(2)[0])
        for flags in ([], [], ["--restart"]):
            self.expect(1, *self.command, *flags)
            self.expect_as_before()
        self.serve_new_torch()
        self.expect_replaced(*self.command)

    def test_a_new_torch_that_does_not_import_is_taken_back(self):
        self.index.add(torch(NEW, start="raise OSError('libcudart is missing')\n"))
        self.assertIn("libcudart is missing", self.expect(1, *self.command))
        self.expect_as_before()

    def test_a_damaged_wheel_changes_nothing_and_is_not_kept(self):
        name, content = torch(NEW)
        self.index.add((name, content.replace(b"import helper", b"import HELPER")))
        self.expect(1, *self.command)
        self.expect_as_before()
        self.serve_new_torch()
        self.expect_replaced(*self.command)

    def test_an_upgrade_that_removes_nothing_itself_is_put_back_too(self):
        self.env = self.environment("older", self.installer, torch("2.6.0+cpu"), helper(1))
        before = self.contents(self.env)
        self.write("after-install", "kill -INT 0; sleep 60")
        self.expect(1, *self.install("--python", self.env))
        self.assertEqual(self.contents(self.env), before)

    def test_a_second_environment_with_other_packages_gets_its_own_download(self):
        self.expect_replaced(*self.command)
        self.index.add(companion("torchaudio", "2.7.1+cu126"))
        old = [torch(OLD), helper(1), companion("torchaudio", "2.7.1+cpu")]
        self.env = self.environment("second", self.installer, *old)
        self.expect_replaced(*self.install("--python", self.env))
        self.assertTrue((self.env / SITE / "torchaudio-2.7.1+cu126.dist-info").exists())

    def test_the_script_puts_it_back(self):
        self.expect(0, PROGRAM, "plan", *self.wanted(), "--python", self.env, "--format", "sh", "-o", "plan.sh")
        for shell in ("sh", "bash"):
            for fault in (FAULTS["an error"], FAULTS["Ctrl-C"]):
                self.write("after-uninstall", fault)
                self.expect(1, shell, "plan.sh", "--allow-removal", "--skip-checks")
                self.expect_as_before()
        self.expect_replaced("sh", "plan.sh", "--allow-removal", "--skip-checks")

    def test_a_downloaded_folder_is_checked_before_anything_goes(self):
        # Wheels are fetched by the pip of a Python on PATH.
        self.variables["PATH"] += f":{self.environment('tool', 'pip')}/bin"
        self.variables["PATH"] = self.variables["PATH"].replace(":/usr/bin:/bin", "") + ":/usr/bin:/bin"
        self.write("pip.py", "raise SystemExit('the working folder was run')")
        self.expect(0, PROGRAM, "download", *self.wanted(), "--python", self.env, "--dir", self.home / "offline")
        (self.home / "pip.py").unlink()
        self.index.files.clear()
        lost = next((self.home / "offline").rglob("helper-*"))
        shutil.move(lost, self.home / "lost")
        self.write("verbs")
        script = ["sh", "offline/install.sh", "--allow-removal", "--skip-checks"]
        self.expect(1, *script)
        self.expect(1, *self.command, "--dir", self.home / "offline")
        self.assertNotIn("uninstall", (self.home / "verbs").read_text())
        shutil.move(self.home / "lost", lost)
        self.write("after-uninstall", "exit 9")
        self.expect(1, *script)
        self.expect_as_before()
        self.expect_replaced(*self.command, "--dir", self.home / "offline", "--restart")

    def test_a_prefix_leaves_the_active_environment_alone(self):
        self.variables["VIRTUAL_ENV"] = str(self.env)
        self.variables["PATH"] = f"{self.env}/bin:{self.variables['PATH']}"
        self.expect(0, *self.install("--prefix", self.home / "new"))
        self.assertEqual(self.torch_in(self.home / "new"), NEW)
        self.assertEqual(
            self.plan(*self.wanted(), "--prefix", self.home / "new")["selection"]["frameworks"][0]["installed"], True
        )
        self.write("taken/notes.txt", "mine")
        self.assertIn("holds files that are not", self.expect(2, *self.install("--prefix", self.home / "taken")))
        self.assertEqual(os.listdir(self.home / "taken"), ["notes.txt"])
        self.expect_as_before()


class Pip(Replacing, UserHome):
    installer, download = "pip", "wheel"

    def test_what_conda_removed_comes_back(self):
        """The stand-in for conda removes what its record lists, as `conda remove --force` does."""
        self.write("env/lib/libtorch_cpu.so", "library")
        self.write("env/conda-meta/pytorch-2.7.1-cpu_0.json", '{"files": ["lib/libtorch_cpu.so"]}')
        before = self.contents(self.env)
        program = os.path.join(os.path.dirname(__file__), "../../src/shell/keep_packages.py")
        self.expect(0, "sh", "-c", f'{self.env}/bin/python "$0" save --conda', program)
        self.expect(0, "rm", "env/lib/libtorch_cpu.so", "env/conda-meta/pytorch-2.7.1-cpu_0.json")
        self.expect(0, self.env / "bin/python", program, "restore")
        self.assertEqual(self.contents(self.env), before)


class Uv(Replacing, UserHome):
    installer, download = "uv", "install"


class UvProject(UserHome):
    def setUp(self):
        super().setUp()
        self.index.add(torch(OLD), helper(1), wheel("other", "1", {"other.py": ""}))
        self.project = self.home / "project"
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        self.write(
            "project/pyproject.toml",
            f'[project]\nname = "app"\nversion = "1"\nrequires-python = "=={python}.*"\ndependencies = ["torch"]\n',
        )
        self.expect(0, "uv", "sync", "--python", sys.executable, cwd=self.project)
        self.index.files.pop(torch(OLD)[0])
        self.serve_new_torch()
        self.command = self.install("--python", self.project / ".venv")

    def test_a_fault_leaves_the_project_and_its_environment_as_they_were(self):
        before = self.contents(self.project)
        for moment in ("before-add", "after-add", "after-sync"):
            with self.subTest(moment=moment):
                self.write(moment, "exit 9")
                self.expect(1, *self.command)
                self.assertFalse((self.home / moment).exists())
                self.assertEqual(self.contents(self.project), before)
        self.expect(0, *self.command)
        self.assertEqual(self.torch_in(self.project / ".venv"), NEW)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a folder away")
    def test_another_users_project_is_changed_only_when_it_is_named(self):
        os.chown(self.project / ".venv", 12345, 12345)
        self.assertIn("name it with --python", " ".join(self.expect(1, *self.install(), cwd=self.project).split()))
        self.assertEqual(self.torch_in(self.project / ".venv"), OLD)

    def test_a_login_stays_out_of_the_project(self):
        self.index.logins["whl"] = "builder:hunter2"
        self.expect(
            0,
            *(
                str(word).replace(self.index.url + "/whl", self.index.url.replace("//", "//builder:hunter2@") + "/whl")
                for word in self.command
            ),
        )
        self.assertEqual(self.torch_in(self.project / ".venv"), NEW)
        self.expect(1, "grep", "-rl", "hunter2", ".")
