"""A user's home folder on this machine, with real package managers and a made-up H200."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOLS = ("uv", "poetry", "pixi")
# What scenarios call besides the real tools.
FUNCTIONS = r"""
lasting() { printf '%s\n' "$*" >>~/.bashrc; eval "$*"; }
gpu() { lasting "export FAKE_GPU='$1' FAKE_CAPABILITY=$2"; }
driver() { lasting "export FAKE_DRIVER=$1 FAKE_DRIVER_CUDA=$2"; }
activate() { lasting "export VIRTUAL_ENV=$1 PATH=$1/bin:\$PATH"; }
pip_venv() { cp -a "$LAB_VENV" ~/work/env; activate ~/work/env; }
uv_venv() { uv venv -q --python "$LAB_PYTHON" ~/work/env; activate ~/work/env; }
pip() { python -m pip -q "$@"; }
project() {
    printf '[project]\nname = "app"\nversion = "1"\nrequires-python = "==%s.*"\n' "$LAB_SERIES" >pyproject.toml
    printf 'dependencies = [\n' >>pyproject.toml; printf '  "%s",\n' "$@" >>pyproject.toml; echo ']' >>pyproject.toml
}
toolkit() {
    mkdir -p "$1"/{bin,lib64}
    printf '#!/bin/sh\necho Cuda compilation tools, release %s, V%s.1\n' "$2" "$2" >"$1/bin/nvcc"
    chmod +x "$1/bin/nvcc"
    echo "{\"cuda\": {\"version\": \"$2.1\"}}" >"$1/version.json"
}
on_path() { lasting "export PATH=$1/bin:\$PATH"; }
compiler() {
    printf '#!/bin/sh\necho "gcc (GCC) %s"\n' "$1" | tee ~/bin/gcc"$2" >~/bin/g++"$2"; chmod +x ~/bin/g{cc,++}"$2"
}
uses_gpu() { local name; for name; do python -c "import $name; $name.use_gpu()" || return; done; }
lacks() { ! python -c "import $1" 2>/dev/null; }
"""
# Real downloads need these where a proxy or a cache stands in the way.
PASSED_ON = ("PROXY", "CERT", "CA_BUNDLE")


def make_pip_venv(folder):
    """One for all scenarios to copy, since compiling pip takes longer than most of them."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    for script in Path(folder, "bin").glob("pip*"):
        script.unlink()


class HomeMachine:
    ignored = ()

    def __init__(self, program, index, pip_venv, downloads=None):
        """With `downloads`, a folder for the managers' caches, the default indexes are the real ones."""
        self.folder = Path(tempfile.mkdtemp(dir=downloads)).resolve()
        self.home = self.folder / "home"
        self.index = index
        self.typed = []
        self.hosts = f"--mirror {index.url}/nvidia" + ("" if downloads else f" --torch-index {index.url}/whl")
        self.make_system(program)
        self.variables = {
            "HOME": str(self.home),
            "SHELL": "/bin/bash",
            "PATH": f"{self.home}/bin:/usr/bin:/bin",
            "TMPDIR": str(self.home / "tmp"),
            "CUDACHECK_SYSROOT": str(self.folder / "system"),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "PIP_REQUIRE_VIRTUALENV": "1",
            "POETRY_KEYRING_ENABLED": "false",
            "INDEX": index.url,
            "LAB_VENV": str(pip_venv),
            "LAB_PYTHON": sys.executable,
            "LAB_SERIES": f"{sys.version_info.major}.{sys.version_info.minor}",
            **(self.real_sources(downloads) if downloads else self.stand_in_sources()),
        }

    def stand_in_sources(self):
        simple = self.index.url + "/simple"
        return {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": simple, "UV_DEFAULT_INDEX": simple}

    def real_sources(self, downloads):
        variables = {name: value for name, value in os.environ.items() if any(w in name.upper() for w in PASSED_ON)}
        if "SSL_CERT_FILE" in variables:
            variables["CONDA_SSL_VERIFY"] = variables["MAMBA_SSL_VERIFY"] = variables["SSL_CERT_FILE"]
        caches = {"CONDA_PKGS_DIRS": "conda", "PIXI_CACHE_DIR": "pixi", "UV_CACHE_DIR": "uv"}
        return {**variables, **{name: f"{downloads}/{below}" for name, below in caches.items()}}

    def make_system(self, program):
        """All that cudacheck sees of a system: Ubuntu, the made-up driver, and the home folder."""
        system = self.folder / "system"
        for folder in (self.home / "bin", self.home / "tmp", self.home / "work", system / "etc", system / "usr/lib"):
            folder.mkdir(parents=True)
        (system / "etc/os-release").write_text('ID=ubuntu\nVERSION_ID="24.04"\nNAME=Ubuntu\n')
        for library in ("libcuda.so.1", "libnvidia-ml.so.1"):
            shutil.copy(os.environ["LAB_DRIVER"], system / "usr/lib" / library)
        mirror = system / self.home.relative_to("/")
        mirror.parent.mkdir(parents=True)
        mirror.symlink_to(self.home)
        (self.home / ".bashrc").write_text("")
        (self.home / "bin/cudacheck").symlink_to(program)
        (self.home / "bin/python3").symlink_to(os.path.realpath(sys.executable))
        for tool in filter(None, map(shutil.which, TOOLS)):
            (self.home / "bin" / os.path.basename(tool)).symlink_to(tool)
        # Nothing here may reach this machine's own packages, or NVIDIA's host.
        for name in ("sudo", "apt-get", "dpkg", "modprobe", "wget", "curl"):
            (self.home / "bin" / name).symlink_to("/bin/false")

    def close(self):
        shutil.rmtree(self.folder)

    def run(self, script):
        start = "\n".join([FUNCTIONS, "cd ~/work; . ~/.bashrc", *self.typed])
        flags = "" if "cudacheck" in script else "set -e\n"
        terminal = subprocess.Popen(
            ["bash", "-c", f"{start}\n{flags}{script}"],
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        output = terminal.communicate()[0]
        # A step's own shell sees it through when cudacheck is killed.
        while subprocess.call(["pkill", "-0", "-r", "R,S,D", "-s", str(terminal.pid)]) == 0:
            time.sleep(0.1)
        return terminal.returncode, output

    def paste(self, lines):
        """The terminal stays open, so the variables that the lines change hold from then on."""
        text = "\n".join(lines).replace("https://download.pytorch.org", self.index.url)
        dump = "env -0 >~/tmp/{}"
        _, output = self.run("\n".join(["set +e; cd ~/tmp", dump.format("old"), text, dump.format("new")]))
        old, new = (
            dict(entry.split("=", 1) for entry in (self.home / "tmp" / name).read_text().split("\0") if entry)
            for name in ("old", "new")
        )
        self.typed += [f"export {name}='{value}'" for name, value in new.items() if old.get(name) != value]
        self.typed += [f"unset {name}" for name in old.keys() - new.keys()]
        return output

    def state(self):
        small = r"-size -20k -type f -exec md5sum {} + -o -printf '%p %s %l\n'"
        # mamba leaves .messages.txt behind, which no package owns.
        skipped = "-name __pycache__ -prune -o -name .lock -o -name .messages.txt -o -type d"
        return self.run(f"find ~/work ~/.bashrc ~/.config {skipped} -o {small} 2>/dev/null | sort")[1]
