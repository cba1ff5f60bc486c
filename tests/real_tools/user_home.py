"""A user's home with real pip and uv, and an index of stand-in wheels on loopback."""

import atexit
import base64
import ensurepip
import functools
import glob
import hashlib
import http.server
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
import zipfile
from pathlib import Path

from wheel_file import wheel

PROGRAM = os.environ["CUDACHECK"]
SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
OLD, NEW = "2.7.1+cpu", "2.7.1+cu126"

# Runs the real tool, and once each the scripts that a test left for before and after one of its verbs.
AROUND = """verb=$1; shift
echo "$verb" >>"$HOME/verbs"
once() { [ ! -f "$HOME/$1" ] || { mv "$HOME/$1" "$HOME/fault"; . "$HOME/fault"; }; }
once "before-$verb"
"$@" || exit
once "after-$verb"
"""
PIP_MAIN = """import os, sys
real = "import sys; del sys.path[0]; from pip._internal.cli.main import main; sys.exit(main())"
os.execv("/bin/sh", ["sh", os.environ["HOME"] + "/around", sys.argv[1], sys.executable, "-c", real, *sys.argv[1:]])
"""


@functools.cache
def shared_pip():
    """One copy for every environment, since compiling it takes longer than most tests."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    bundled = os.path.join(os.path.dirname(ensurepip.__file__), "_bundled")
    with zipfile.ZipFile(
        (glob.glob(bundled + "/pip-*.whl") or glob.glob("/usr/share/python-wheels/pip-*.whl"))[0]
    ) as pip:
        pip.extractall(folder.name)
    Path(folder.name, "pip/__main__.py").write_text(PIP_MAIN)
    return folder


def torch(version, start="", needs=()):
    """Like the real one, it imports only beside the release of its dependency that it asks for."""
    cuda = "None" if version.endswith("cpu") else "'12.6'"
    helper = "1" if version.endswith("cpu") else "2"
    files = {
        "torch/__init__.py": f"{start}import helper\nassert helper.release == {helper}\nfrom .version import *\n",
        "torch/version.py": f"__all__ = ['__version__']\n__version__ = '{version}'\ncuda = {cuda}\n",
        f"torch/only_with_helper_{helper}.py": "",
        f"torch-{version}.data/scripts/torchrun": f"#!/bin/sh\necho {version}\n",
    }
    return wheel("torch", version, files, [f"helper=={helper}", *needs])


def helper(release):
    return wheel("helper", str(release), {"helper.py": f"release = {release}\n"})


def old_cudnn():
    """It shares its files with the new build's, so it must go first."""
    return wheel("nvidia-cudnn-cu11", "9.1.0.70", {"nvidia/cudnn/__init__.py": ""})


def companion(name, version):
    return wheel(name, version, {f"{name}/__init__.py": "import torch\n"}, ["torch"])


class Index(http.server.ThreadingHTTPServer):
    """Serves `files` by path. Any folder below `/whl` or `/simple` lists the wheels."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {}
        # For the first part of a path, the `user:password` that it asks for.
        self.logins = {}
        self.seen = set()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def add(self, *wheels):
        self.files.update(wheels)


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        parts = self.path.replace("%2B", "+").strip("/").split("/")
        login = self.server.logins.get(parts[0])
        given = base64.b64decode(self.headers.get("Authorization", "Basic ").split(" ")[1]).decode()
        self.server.seen.add(given)
        names = [name for name in self.server.files if name.startswith(parts[-1].replace("-", "_") + "-")]
        body = self.server.files.get(parts[-1]) or "".join(f'<a href="{n}">{n}</a>' for n in names).encode()
        self.send_response(401 if login and given != login else 200 if body else 404)
        self.send_header("WWW-Authenticate", 'Basic realm="test"')
        self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


class UserHome(unittest.TestCase):
    """A user of Ubuntu with no GPU, whose home is also the root of all that cudacheck sees."""

    def setUp(self):
        self.home = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.home)
        self.index = Index()
        self.addCleanup(self.index.server_close)
        self.addCleanup(self.index.shutdown)
        self.variables = {
            "HOME": str(self.home),
            "CUDACHECK_SYSROOT": str(self.home),
            "PATH": f"{self.home}/bin:/usr/bin:/bin",
            "TMPDIR": str(self.home / "tmp"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_RETRIES": "0",
            "UV_HTTP_RETRIES": "0",
            "UV_PYTHON_DOWNLOADS": "never",
            # Whatever a step leaves to the default index stays on loopback too.
            "PIP_INDEX_URL": self.index.url + "/simple",
            "UV_DEFAULT_INDEX": self.index.url + "/simple",
        }
        self.write("tmp/.keep")
        self.write("etc/os-release", 'ID=ubuntu\nVERSION_ID="24.04"\nNAME=Ubuntu\n')
        self.write("sys/bus/pci/devices/0000:00:00.0/vendor", "0x8086\n")
        self.write("around", AROUND)
        uv = shutil.which("uv") or self.fail("uv is not on PATH; scripts/test installs it")
        self.script("bin/uv", f'[ "$1" = pip ] && verb=$2 || verb=$1; exec sh "$HOME/around" "$verb" {uv} "$@"')
        for program in ("sudo", "apt-get"):
            self.script(f"bin/{program}", "exit 1")

    def write(self, path, text=""):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def script(self, path, body):
        self.write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)

    def start(self, *command, **options):
        return subprocess.run(
            [str(word) for word in command],
            **{"cwd": self.home, "stdin": subprocess.DEVNULL, **options},
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            timeout=500,
            check=False,
        )

    def expect(self, status, *command, **options):
        result = self.start(*command, **options)
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def plan(self, *flags):
        return json.loads(self.expect(0, PROGRAM, "plan", "--json", *flags))

    def environment(self, name, installer, *wheels):
        """A venv that holds the wheels, which no index serves."""
        folder = self.home / name
        python = folder / "bin/python"
        if installer == "uv":
            self.expect(0, "uv", "venv", "--python", sys.executable, folder)
        else:
            self.expect(0, sys.executable, "-m", "venv", "--without-pip", folder)
            (folder / SITE / "pip").symlink_to(shared_pip().name + "/pip")
        for file, content in wheels:
            self.write(f"old/{file}").write_bytes(content)
        tool = ["uv", "pip", "install", "--python", python] if installer == "uv" else [python, "-m", "pip", "install"]
        if wheels:
            self.expect(0, *tool, "--no-index", *(f"old/{file}" for file, _ in wheels))
        return folder

    def torch_in(self, folder):
        """The version that imports, or the error."""
        return self.start(folder / "bin/python", "-c", "import torch; print(torch.__version__)").stdout.strip()

    def contents(self, folder):
        files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    def hosts(self):
        return ["--torch-index", self.index.url + "/whl", "--index-url", self.index.url + "/simple"]

    def wanted(self):
        return ["--framework", "pytorch==2.7.1", "--cuda", "12.6", *self.hosts()]

    def install(self, *flags):
        return [PROGRAM, "install", "--yes", "--allow-removal", "--skip-checks", *self.wanted(), *flags]

    def serve_new_torch(self):
        self.index.add(torch(NEW), helper(2), companion("torchvision", "0.22.1+cu126"))
