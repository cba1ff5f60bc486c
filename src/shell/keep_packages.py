"""Keeps a Python environment as it is while its packages change, and puts it back if the change fails.

pip and uv remove the old release before they unpack the new one, and neither recovers from an interruption. `save`
makes a hard link to every installed file, `restore` returns to exactly those files, and `finish` drops the links if
what imported before still does. The environment's own interpreter runs this, so it keeps to Python 3.6.
"""

import argparse
import csv
import glob
import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator

STORE = ".cudacheck-saved"
IMPORT_SECONDS = 600


def site_folders() -> "list[str]":
    """Those that an installer may change."""
    folders = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib"), *site.getsitepackages([sys.prefix])]
    folders = [folder for folder in folders if os.access(folder, os.W_OK)]
    if site.ENABLE_USER_SITE and sys.prefix == sys.base_prefix:
        if not folders:
            os.makedirs(site.getusersitepackages(), exist_ok=True)
        folders.append(site.getusersitepackages())
    real = {os.path.realpath(folder) for folder in folders if os.access(folder, os.W_OK)}
    # On Windows the list also holds the environment itself.
    return sorted(real - {os.path.realpath(sys.prefix)})


def walk(folder: str) -> "Iterator[os.DirEntry[str]]":
    """Children before their parents, without our own folders and the caches of compiled modules."""
    for entry in list(os.scandir(folder)):
        if entry.name != "__pycache__" and not entry.name.startswith(".cudacheck-"):
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path)
            yield entry


def recorded_names(info_folder: str) -> "list[str]":
    try:
        with open(os.path.join(info_folder, "RECORD"), encoding="utf-8", errors="replace", newline="") as lines:
            return [row[0] for row in csv.reader(lines) if row]
    except OSError:
        return []


def files_outside(folder: str) -> "set[str]":
    """What its packages installed elsewhere, such as their programs."""
    infos = glob.glob(os.path.join(glob.escape(folder), "*.dist-info"))
    names = [name for info in infos for name in recorded_names(info) if name.startswith("..")]
    return {path for path in (os.path.normpath(os.path.join(folder, name)) for name in names) if os.path.isfile(path)}


def conda_files(package: str) -> "set[str]":
    prefix = os.path.realpath(sys.prefix)
    paths: set[str] = set()
    for record in glob.glob(os.path.join(glob.escape(prefix), "conda-meta", package + "-[0-9]*.json")):
        with open(record, encoding="utf-8") as text:
            paths.update([record], (os.path.normpath(os.path.join(prefix, name)) for name in json.load(text)["files"]))
    return {path for path in paths if os.path.lexists(path)}


def import_error(module: str) -> str:
    """Empty if it imports."""
    command = [sys.executable, "-B", "-c", "import sys; sys.path[:] = filter(None, sys.path); import " + module]
    try:
        subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, timeout=IMPORT_SECONDS)
    except subprocess.SubprocessError as error:
        return (getattr(error, "output", None) or b"").decode(errors="replace") or str(error)
    return ""


def process_identity(number: int) -> str:
    """Its number and start time. Empty if it has ended, and on Windows."""
    try:
        with open(f"/proc/{number}/stat", encoding="utf-8", errors="replace") as text:
            fields = text.read().rpartition(")")[2].split()
    except OSError:
        return ""
    return "" if fields[0] == "Z" else f"{number} {fields[19]}"


class Store:
    """The saved state of one site folder. It counts only while its index exists, which is written last."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.path = os.path.join(folder, STORE)
        self.index = os.path.join(self.path, "index.json")

    def read(self, key: str) -> "list[str]":
        if not os.path.exists(self.index):
            return []
        with open(self.index, encoding="utf-8") as text:
            return list(json.load(text)[key])

    def save(self, modules: "list[str]", more: "set[str]", edited: "list[str]") -> None:
        os.mkdir(self.path)
        entries = list(walk(self.folder))
        folders = {entry.path for entry in entries if entry.is_dir(follow_symlinks=False)}
        files = sorted({entry.path for entry in entries} - folders | files_outside(self.folder) | more | set(edited))
        for number, file in enumerate(files):
            copy = os.path.join(self.path, str(number))
            try:
                if file not in edited and not os.path.islink(file):
                    os.link(file, copy)
                    continue
            except OSError:
                pass
            # A file that is edited in place needs a copy, and so does any where hard links cannot be made.
            shutil.copy2(file, copy, follow_symlinks=False)
        self.write({"modules": modules, "folders": sorted(folders), "files": files, "spared": [], "aside": []})

    def write(self, index: "dict[str, list[str]]") -> None:
        with open(self.index + ".new", "w", encoding="utf-8") as text:
            json.dump({**index, "owner": process_identity(os.getppid()).split()}, text)
        os.replace(self.index + ".new", self.index)

    def take_over(self) -> None:
        """After a crash, what is new may be the user's. It is spared, or set aside where it is in the way."""
        index = {key: self.read(key) for key in ("modules", "folders", "files")}
        saved = {
            os.path.basename(path) for path in index["folders"] + index["files"] if os.path.dirname(path) == self.folder
        }
        new = set(os.listdir(self.folder)) - saved - {STORE}
        spared = [
            os.path.join(self.folder, name)
            for name in new
            if not saved & {file.split("/")[0] for file in recorded_names(os.path.join(self.folder, name))}
        ]
        aside = os.path.join(self.folder, time.strftime(".cudacheck-set-aside-%Y%m%d-%H%M%S"))
        self.write({**index, "spared": spared, "aside": [aside]})

    def wait_for_owner(self) -> None:
        """The shell that saved it outlives a killed cudacheck, and may still be at work."""
        owner = self.read("owner")
        if owner and process_identity(int(owner[0])).split() == owner:
            print(f"Waiting for process {owner[0]}, which is changing these packages.", flush=True)
            while process_identity(int(owner[0])).split() == owner:
                time.sleep(0.2)

    def restore(self) -> None:
        """Safe to run again after a kill."""
        files, folders = self.read("files"), set(self.read("folders"))
        kept, spared, aside = set(files), tuple(path + os.sep for path in self.read("spared")), self.read("aside")

        def remove(path: str) -> None:
            if not aside:
                os.remove(path)
                return
            target = os.path.join(aside[0], os.path.relpath(path, self.folder).replace("..", "up"))
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.move(path, target)

        for file in set() if aside else files_outside(self.folder) - kept:
            remove(file)
        for entry in walk(self.folder):
            if (entry.path + os.sep).startswith(spared) or entry.path in kept or entry.path in folders:
                continue
            if entry.is_dir(follow_symlinks=False):
                shutil.rmtree(entry.path)
            else:
                remove(entry.path)
        for folder in folders | {os.path.dirname(file) for file in files}:
            os.makedirs(folder, exist_ok=True)
        for number, file in enumerate(files):
            copy = os.path.join(self.path, str(number))
            if not os.path.lexists(copy):
                continue
            if os.path.lexists(file):
                if os.path.samestat(os.lstat(copy), os.lstat(file)):
                    continue
                remove(file)
            shutil.move(copy, file)
        if aside and os.path.isdir(aside[0]):
            print(f"Files that were in the way are in {aside[0]}.")

    def drop(self) -> None:
        if os.path.exists(self.index):
            os.remove(self.index)
        shutil.rmtree(self.path, ignore_errors=True)


def restore(stores: "list[Store]") -> None:
    saved = [store for store in stores if os.path.exists(store.index)]
    for store in saved:
        store.restore()
    for store in stores:
        store.drop()
    if saved:
        print("The packages that were there before are back.")


def save(stores: "list[Store]", modules: "list[str]", conda: "list[str]", edited: "list[str]") -> None:
    for store in stores:
        store.wait_for_owner()
    # What a crashed attempt saved stays the state to go back to, unless the environment has been mended since.
    if any(import_error(module) for store in stores[:1] for module in store.read("modules")):
        for store in stores:
            if os.path.exists(store.index):
                store.take_over()
        return
    working = [module for module in modules if not import_error(module)]
    more = {path for package in conda for path in conda_files(package)}
    edited = [os.path.realpath(path) for path in edited if os.path.exists(path)]
    try:
        for store in stores:
            store.drop()
            store.save(working, more, edited)
            more, edited = set(), []
    except BaseException:
        for store in stores:
            store.drop()
        raise


def finish(stores: "list[Store]") -> None:
    for module in stores[0].read("modules") if stores else []:
        error = import_error(module)
        if error:
            sys.exit(f"{error}\n{module} imported before this change, and does not now.")
    for store in stores:
        store.drop()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["save", "finish", "restore"])
    parser.add_argument("--module", action="append", default=[], help="must go on importing if it does now")
    parser.add_argument("--conda", action="append", default=[], help="a conda package that will be removed")
    parser.add_argument("--edited", action="append", default=[], help="another file to put back")
    options = parser.parse_args()
    stores = [Store(folder) for folder in site_folders()]
    if options.action == "save":
        save(stores, options.module, options.conda, options.edited)
    elif options.action == "finish":
        finish(stores)
    else:
        restore(stores)


if __name__ == "__main__":
    main()
