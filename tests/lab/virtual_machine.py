"""Debian 12 emulated by qemu, with no network, real kernels, and a card that NVIDIA's module takes for its own."""

import base64
import os
import re
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from scenario import Failure

# What udev and the system's services would do, and what scenarios leave in /etc/lab-start.
START = r"""
export PATH=/usr/sbin:/usr/bin HOME=/root
hostname lab; echo 127.0.0.1 lab >/etc/hosts
mkdir -p /dev/pts /dev/shm; mount -t devpts pts /dev/pts; ln -sf /proc/self/fd /dev/fd
mount -t securityfs none /sys/kernel/security
[ ! -d /sys/firmware/efi ] || { modprobe efivarfs; mount -t efivarfs none /sys/firmware/efi/efivars; }
tar -xf /dev/vdb -C /usr/local/bin
[ -e /etc/lab-no-card ] || insmod /lab/$(uname -r)/card.ko
[ ! -e /etc/lab-start ] || sh /etc/lab-start
"""
# What scenarios call besides the real tools. A restart happens once the script has ended.
FUNCTIONS = r"""
export PATH=$PATH:/usr/sbin DEBIAN_FRONTEND=noninteractive
OLD=$(ls /lib/modules | sort -V | head -n 1) NEW=$(ls /lib/modules | sort -V | tail -n 1)
DRIVER=nvidia-current/$(ls /usr/src | sed -n 's/^nvidia-current-//p')
restart() { echo "<restart $*>"; }
next_kernel() { echo "<next $*>"; }
at_start() { echo "$*" | sudo tee -a /etc/lab-start >/dev/null; }
is_loaded() { grep -q 'NVRM version' /proc/driver/nvidia/version; }
"""
MOK_PASSWORD = "labpassword"


class VirtualMachine:
    hosts = ""
    # The module loads, but no GPU starts behind it.
    ignored = ("driver-failed", "gpu-fault")

    def __init__(self, program, cache, disk):
        self.cache = Path(cache)
        self.folder = Path(tempfile.mkdtemp(dir=cache))
        self.kernels = sorted(path.name.removeprefix("vmlinux-") for path in self.cache.glob("vmlinux-*"))
        image = self.cache / f"{disk}.img"
        subprocess.run(
            ["qemu-img", "create", "-qf", "qcow2", "-F", "raw", "-b", image, self.folder / "disk"], check=True
        )
        program = Path(program)
        named = ["--transform", "s/.*/cudacheck/", "-C", program.parent, program.name]
        subprocess.run(["tar", "-chf", self.folder / "program", *named], check=True)
        shutil.copy("/usr/share/OVMF/OVMF_VARS_4M.ms.fd", self.folder / "firmware")
        self.process = None
        self.words = [self.kernels[0]]
        self.restart()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.communicate()

    def boot_options(self):
        kernel, *options = self.words
        if options == ["secure-boot"]:
            return [
                *("-machine", "q35,smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on"),
                *("-drive", "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.ms.fd"),
                *("-drive", f"if=pflash,format=raw,file={self.folder}/firmware"),
                *("-drive", f"if=none,id=efi,format=raw,readonly=on,file=fat:{self.cache}/efi"),
                *("-device", "virtio-blk-pci,drive=efi,bootindex=0,addr=0x10"),
            ]
        line = " ".join(["console=ttyS0 quiet loglevel=0 panic=-1", *options])
        return [
            "-no-reboot",
            "-kernel",
            self.cache / f"vmlinux-{kernel}",
            "-initrd",
            self.cache / f"initrd-{kernel}",
            "-append",
            line,
        ]

    def restart(self):
        if self.process:
            self.shell("sync")
        self.stop()
        self.process = subprocess.Popen(
            [
                *(
                    self.cache / "qemu",
                    "-L",
                    "/usr/share/qemu",
                    "-L",
                    "/usr/share/seabios",
                    "-accel",
                    "tcg",
                    "-m",
                    "2G",
                ),
                *("-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-device", "VGA,romfile="),
                *("-drive", f"if=virtio,cache=unsafe,file={self.folder}/disk"),
                *("-drive", f"if=virtio,format=raw,file={self.folder}/program"),
                *self.boot_options(),
            ],
            env={"QEMU_MODULE_DIR": "/usr/lib/x86_64-linux-gnu/qemu"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread = b""
        if self.read_until(b"lab-ready", b"perform MOK management").endswith(b"management"):
            self.enrol_key()
            self.read_until(b"lab-ready")
        self.shell(START)

    def enrol_key(self):
        """As a person does at MokManager's blue screen."""
        down = "\x1b[B"
        for keys, screen in (
            (" ", b"Enroll MOK"),
            (f"{down}\r", b"View key"),
            (f"{down}\r", b"Enroll the key"),
            (f"{down}\r", b"Password"),
            (f"{MOK_PASSWORD}\r", b"Reboot"),
        ):
            self.type(keys)
            self.read_until(screen)
            time.sleep(1)
        self.type("\r")

    def type(self, text):
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()

    def read_until(self, *marks):
        while not (ends := [self.unread.index(mark) + len(mark) for mark in marks if mark in self.unread]):
            is_ready = select.select([self.process.stdout], [], [], 900)[0]
            more = os.read(self.process.stdout.fileno(), 65536) if is_ready else b""
            if not more:
                raise Failure(f"the machine stopped answering\n{self.unread.decode(errors='replace')}")
            self.unread += more
        text, self.unread = self.unread[: min(ends)], self.unread[min(ends) :]
        return text

    def shell(self, script):
        self.type(f"{script}\necho '<status' $? 'end>'\n")
        output, _, status = self.read_until(b"end>").decode(errors="replace").rpartition("<status ")
        return int(status.split()[0]), output

    def run(self, script):
        flags = "" if "cudacheck" in script else "set -e\n"
        text = base64.b64encode(f"{FUNCTIONS}\n{flags}{script}".encode()).decode()
        # What stays in the background must not hold the serial line.
        status, output = self.shell(
            f"echo {text} | base64 -d >/run/job; runuser -l user -c 'bash /run/job' </dev/null >/run/out 2>&1;"
            " s=$?; cat /run/out; (exit $s)"
        )
        for verb, words in re.findall(r"<(next|restart) (.*)>", output):
            self.words = words.split() or self.words
            if verb == "restart":
                self.restart()
        return status, output

    def paste(self, lines):
        return self.run("\n".join(["set +e", *lines]))[1]

    def state(self):
        files = "/etc/apt/sources.list /etc/modprobe.d/* ~/.bashrc"
        return self.run(f"set +e; dpkg-query -W -f '${{Status}} ${{Package}}\\n' | grep ^install; md5sum {files}")[1]
