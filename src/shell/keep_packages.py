"""Keeps a Python environment as it is while its packages change, and puts it back if the change fails.

pip and uv remove the old release before they unpack the new one, and neither recovers from an interruption. `save`
makes a hard link to every installed file, `restore` returns to exactly those files, and `finish` drops the links if
what imported before still does. Where CUDACHECK_RUN names a run, `finish` keeps the links to the files that changed,
and `undo` brings them back. The environment's own interpreter runs this, so it keeps to Python 3.6.
"""

import argparse
import contextlib
import csv
import filecmp
import functools
import glob
import json
import os
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator

STORE = ".cudacheck-saved"
UNDO_STORE = ".cudacheck-undo"
RUN = os.environ.get("CUDACHECK_RUN", "")
IMPORT_SECONDS = 600
NOTABLE_BYTES = 50 << 20

real_folder = functools.lru_cache(maxsize=None)(os.path.realpath)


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


def package_of(path: str) -> str:
    """The normalised name of the package whose METADATA this is. Empty for any other file."""
    info, name = os.path.split(path)
    return normal(os.path.basename(info).split("-")[0]) if name == "METADATA" and info.endswith(".dist-info") else ""


def normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed_packages(folder: str) -> "dict[str, str]":
    """Each with the path of its METADATA."""
    return {package_of(path): path for path in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "METADATA"))}


def required_by(metadata: str, only_pinned: bool = False) -> "set[str]":
    """With any extra, since nothing records which were asked for. Or only those that it always holds to versions."""
    tail = r"(?:\[.*?\])? *\(?[<>=~!](?!.*extra *==)" if only_pinned else ""
    with open(metadata, encoding="utf-8", errors="replace") as text:
        return {normal(name) for name in re.findall(r"^Requires-Dist: *([\w.-]+)" + tail, text.read(), re.MULTILINE)}


def all_required_by(metadata: "list[str]", installed: "dict[str, str]") -> "set[str]":
    found: set[str] = set()
    while metadata:
        new = (required_by(metadata.pop()) & set(installed)) - found
        found |= new
        metadata += [installed[name] for name in new]
    return found


def conda_records() -> "set[str]":
    folder = os.path.join(os.path.realpath(sys.prefix), "conda-meta")
    return {entry.path for entry in os.scandir(folder)} if os.path.isdir(folder) else set()


def conda_files() -> "set[str]":
    """All that conda installed, and its own records."""
    prefix = os.path.realpath(sys.prefix)
    paths = conda_records()
    for record in [path for path in paths if path.endswith(".json")]:
        try:
            with open(record, encoding="utf-8") as text:
                names = json.load(text)["files"]
        except (ValueError, KeyError):
            continue
        # Some names lead through links to folders, and the same file must not be listed twice.
        files = (os.path.split(os.path.join(prefix, name)) for name in names if "__pycache__" not in name)
        paths.update(os.path.join(real_folder(folder), name) for folder, name in files)
    return {path for path in paths if os.path.islink(path) or os.path.isfile(path)}


def is_conda_note(path: str) -> bool:
    """conda and pixi write these in place, at almost every call."""
    return os.path.basename(os.path.dirname(path)) == "conda-meta" and not path.endswith(".json")


def signature(path: str) -> str:
    """Tells one content of a file from another. Empty if there is no file."""
    try:
        if os.path.islink(path):
            return "-> " + os.readlink(path)
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def is_unchanged(copy: str, file: str) -> bool:
    if not os.path.lexists(file) or signature(copy) != signature(file):
        return False
    # Installers keep the times in an archive, so two releases of a file may have the same signature.
    return os.path.islink(file) or os.path.samefile(copy, file) or filecmp.cmp(copy, file, shallow=False)


def link_or_copy(file: str, copy: str) -> None:
    if not os.path.islink(file):
        with contextlib.suppress(OSError):
            os.link(file, copy)
            return
    shutil.copy2(file, copy, follow_symlinks=False)


def write_json(path: str, value: object) -> None:
    with open(path + ".new", "w", encoding="utf-8") as text:
        json.dump(value, text)
    os.replace(path + ".new", path)


def remove_emptied_folders(file: str) -> None:
    """A folder with nothing but compiled modules in it would still import."""
    folder = os.path.dirname(file)
    while os.path.isdir(folder) and not os.path.islink(folder) and set(os.listdir(folder)) <= {"__pycache__"}:
        shutil.rmtree(folder)
        folder = os.path.dirname(folder)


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
            return list(json.load(text).get(key, []))

    def installed_files(self, with_conda: bool) -> "set[str]":
        inside = {entry.path for entry in walk(self.folder) if not entry.is_dir(follow_symlinks=False)}
        return inside | files_outside(self.folder) | (conda_files() if with_conda else set())

    def save(self, modules: "list[str]", with_conda: bool, edited: "list[str]") -> None:
        os.mkdir(self.path)
        folders = [entry.path for entry in walk(self.folder) if entry.is_dir(follow_symlinks=False)]
        files = sorted(self.installed_files(with_conda) | set(edited))
        for number, file in enumerate(files):
            is_edited_in_place = file in edited or is_conda_note(file)
            (shutil.copy2 if is_edited_in_place else link_or_copy)(file, os.path.join(self.path, str(number)))
        lists = {"modules": modules, "folders": folders, "files": files, "edited": edited}
        self.write({**lists, "managers": ["conda"] if with_conda else []})

    def write(self, index: "dict[str, list[str]]") -> None:
        write_json(self.index, {**index, "owner": process_identity(os.getppid()).split()})

    def take_over(self) -> None:
        """After a crash, what is new may be the user's. It is spared, or set aside where it is in the way."""
        index = {key: self.read(key) for key in ("modules", "folders", "files", "edited", "managers")}
        saved = {
            os.path.basename(path) for path in index["folders"] + index["files"] if os.path.dirname(path) == self.folder
        }
        new = set(os.listdir(self.folder)) - saved - {STORE, UNDO_STORE}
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

        outside = files_outside(self.folder) | (conda_files() if self.read("managers") else set())
        for file in set() if aside else outside - kept:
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
            if not os.path.lexists(copy) or is_unchanged(copy, file):
                continue
            if os.path.lexists(file):
                remove(file)
            shutil.move(copy, file)
        if aside and os.path.isdir(aside[0]):
            print(f"Files that were in the way are in {aside[0]}.")

    def drop(self) -> None:
        if os.path.exists(self.index):
            os.remove(self.index)
        shutil.rmtree(self.path, ignore_errors=True)


class UndoStore:
    """The files that one run replaced in a site folder. For each it has the copy's name, and the new signature."""

    def __init__(self, folder: str, run: str) -> None:
        self.folder = folder
        self.path = os.path.join(folder, UNDO_STORE)
        self.index = os.path.join(self.path, "index.json")
        self.run = run
        self.files: dict[str, list[str]] = {}
        # The packages that the run left, and by package the copies of those that only the old ones required.
        self.packages: list[str] = []
        self.orphans: dict[str, dict[str, str]] = {}
        self.is_begun = self.exists = False
        if os.path.exists(self.index):
            with open(self.index, encoding="utf-8") as text:
                index = json.load(text)
            if index["run"] == run:
                self.exists, self.files, self.is_begun = True, index["files"], index["begun"]
                self.packages, self.orphans = index["packages"], index["orphans"]

    def write(self) -> None:
        lists = {"files": self.files, "packages": self.packages, "orphans": self.orphans}
        write_json(self.index, {"run": self.run, "begun": self.is_begun, **lists})

    def drop(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def add(self, store: Store) -> None:
        """Notes what has changed since `store` was saved. Of a file that changes twice, the first state counts."""
        if not self.exists:
            self.drop()
            os.mkdir(self.path)
        copies = {file: os.path.join(store.path, str(number)) for number, file in enumerate(store.read("files"))}
        spared = tuple(path + os.sep for path in store.read("spared"))
        batch = len(os.listdir(self.path))
        for file in (store.installed_files(bool(store.read("managers"))) | set(copies)) - set(store.read("edited")):
            if (file + os.sep).startswith(spared) or (file in copies and is_unchanged(copies[file], file)):
                continue
            if file not in self.files:
                name = f"{batch}-{len(self.files)}" if file in copies else ""
                if name:
                    link_or_copy(copies[file], os.path.join(self.path, name))
                self.files[file] = [name, ""]
            self.files[file][1] = signature(file)
        self.keep_orphans()
        self.write()

    def keep_orphans(self) -> None:
        """A project's next sync removes them, and the old packages will need them again."""
        installed = installed_packages(self.folder)
        self.packages = sorted(installed)
        changed = {file: name for file, (name, _) in self.files.items() if package_of(file)}
        old = all_required_by([os.path.join(self.path, name) for name in changed.values() if name], installed)
        new = all_required_by([file for file in changed if os.path.exists(file)], installed)
        for package in old - new - set(map(package_of, changed)) - set(self.orphans):
            names = recorded_names(os.path.dirname(installed[package]))
            files = [os.path.normpath(os.path.join(self.folder, name)) for name in names if "__pycache__" not in name]
            self.orphans[package] = {file: f"{package}-{number}" for number, file in enumerate(files)}
            for file, name in self.orphans[package].items():
                if os.path.isfile(file) and not os.path.lexists(os.path.join(self.path, name)):
                    link_or_copy(file, os.path.join(self.path, name))

    def objection(self) -> str:
        """Names a package that came after the run, and requires one that would go or change. Empty if there is none."""
        changed = set(map(package_of, self.files))
        added = changed - {package_of(file) for file, (name, _) in self.files.items() if name}
        for name, metadata in [] if self.is_begun else sorted(installed_packages(self.folder).items()):
            if name not in self.packages:
                needed = (required_by(metadata) & added) | (required_by(metadata, only_pinned=True) & changed)
                if needed:
                    return f"{name} was installed since, and may need {min(needed)} as it is now. Remove it first."
        return ""

    def size(self) -> int:
        return sum(entry.stat(follow_symlinks=False).st_size for entry in os.scandir(self.path))

    def changed_since(self) -> "list[str]":
        files = {} if self.is_begun else self.files
        return sorted(file for file, (_, new) in files.items() if signature(file) != new and not is_conda_note(file))

    def undo(self) -> None:
        """Safe to run again after a kill."""
        if not self.is_begun:
            installed = installed_packages(self.folder)
            for package in set(self.orphans) - set(installed):
                for file, name in self.orphans[package].items():
                    self.files.setdefault(file, [name, ""])
        self.is_begun = True
        self.write()
        for file, (name, _) in self.files.items():
            if not name and os.path.lexists(file):
                os.remove(file)
                remove_emptied_folders(file)
        for file, (name, new) in self.files.items():
            copy = os.path.join(self.path, name)
            has_grown = is_conda_note(file) and os.path.basename(file) == "history" and signature(file) != new
            if name and os.path.lexists(copy) and not has_grown:
                os.makedirs(os.path.dirname(file), exist_ok=True)
                if os.path.lexists(file):
                    os.remove(file)
                shutil.move(copy, file)
        self.drop()


def restore(stores: "list[Store]") -> None:
    saved = [store for store in stores if os.path.exists(store.index)]
    for store in saved:
        store.restore()
    for store in stores:
        store.drop()
    if saved:
        print("The packages that were there before are back.")


def save(stores: "list[Store]", modules: "list[str]", with_conda: bool, edited: "list[str]") -> None:
    for store in stores:
        store.wait_for_owner()
    # What a crashed attempt saved stays the state to go back to, unless the environment has been mended since.
    crashed = [store for store in stores if os.path.exists(store.index)]
    for store in crashed:
        store.take_over()
    if any(import_error(module) for store in stores[:1] for module in store.read("modules")):
        return
    for store in crashed if RUN else []:
        UndoStore(store.folder, RUN).add(store)
    working = [module for module in modules if not import_error(module)]
    edited = [os.path.realpath(path) for path in edited if os.path.exists(path)]
    try:
        for store in stores:
            store.drop()
            store.save(working, with_conda, edited)
            with_conda, edited = False, []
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
        kept = UndoStore(store.folder, RUN)
        if RUN:
            kept.add(store)
            if kept.size() >= NOTABLE_BYTES:
                print(f"The old files ({kept.size() >> 20} MiB) stay in {kept.path}, for undo. It can be deleted.")
        else:
            kept.drop()
        store.drop()


def check_undo(stores: "list[Store]", run: str) -> None:
    """Ends the program with the reason, if the packages cannot be brought back."""
    if any(os.path.exists(store.index) for store in stores):
        return
    kept = [UndoStore(store.folder, run) for store in stores]
    if not any(one.exists for one in kept):
        sys.exit("The old packages are no longer kept.")
    changed = [file for one in kept for file in one.changed_since()]
    if changed:
        sys.exit(f"The packages have been changed since, such as {changed[0]}.")
    for one in kept:
        if one.objection():
            sys.exit(one.objection())


def undo(stores: "list[Store]", run: str) -> None:
    for store in stores:
        store.wait_for_owner()
        # A change that crashed.
        if os.path.exists(store.index):
            store.take_over()
            store.restore()
            store.drop()
    kept = [one for one in (UndoStore(store.folder, run) for store in stores) if one.exists]
    if kept:
        check_undo(stores, run)
    for one in kept:
        one.undo()


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["save", "finish", "restore", "check-undo", "undo"])
    parser.add_argument("--run", default="", help="the run to undo")
    parser.add_argument("--module", action="append", default=[], help="must go on importing if it does now")
    parser.add_argument("--conda", action="store_true", help="conda's packages will change too")
    parser.add_argument("--edited", action="append", default=[], help="another file to put back")
    options = parser.parse_args()
    stores = [Store(folder) for folder in site_folders()]
    if options.action == "save":
        save(stores, options.module, options.conda, options.edited)
    elif options.action == "finish":
        finish(stores)
    elif options.action == "restore":
        restore(stores)
    elif options.action == "check-undo":
        check_undo(stores, options.run)
    else:
        undo(stores, options.run)


if __name__ == "__main__":
    main()
