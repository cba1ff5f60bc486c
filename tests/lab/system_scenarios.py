"""Faults of the driver, with real kernels, apt, dpkg, DKMS and Debian's NVIDIA module.

The machine starts with the older kernel, $OLD, for which DKMS has built the driver. $NEW has its headers and no module.
"""

from scenario import Scenario
from virtual_machine import MOK_PASSWORD

LOADS = "sudo modprobe nvidia; is_loaded"
LIBCUDA = "/usr/lib/*/nvidia/current/libcuda.so.5*"
IS_WHOLE = 'is_loaded; test -z "$(dpkg --verify libcuda1)"'

SYSTEM = [
    Scenario(
        "the module is not loaded",
        breaks="true",
        finding="driver-not-loaded",
        mended="is_loaded",
        stays="Load the kernel module",
    ),
    Scenario(
        "no driver",
        disk="bare",
        breaks="at_start modprobe nvidia",
        finding="driver-missing",
        mended='is_loaded; test -z "$(dpkg --audit)"',
    ),
    Scenario(
        "a new kernel has no module",
        breaks="restart $NEW",
        finding="driver-not-loaded",
        mended="is_loaded",
        stays="Build the driver's modules",
    ),
    Scenario(
        "a new kernel has no headers",
        breaks="sudo dpkg --purge linux-headers-amd64 linux-headers-$NEW; restart $NEW",
        finding="kernel-headers-missing",
        mended="is_loaded; dpkg -s linux-headers-amd64",
        stays="Build the driver's modules",
    ),
    Scenario(
        "the module is built only for the kernel that starts next",
        breaks="sudo dkms autoinstall -k $NEW; sudo dkms remove $DRIVER -k $OLD; next_kernel $NEW",
        finding="reboot-required",
        mended="is_loaded",
        stays="Load the kernel module",
    ),
    Scenario(
        "the driver does not compile for a new kernel",
        breaks="sudo touch /lab/changed-$NEW; ! sudo dkms autoinstall -k $NEW; restart $NEW",
        finding="dkms-build-failed",
        says="which has the module, under the boot menu's advanced options",
        person="restart $OLD",
        mended="is_loaded",
        stays="Load the kernel module",
    ),
    Scenario(
        "the kernel's compiler is missing",
        breaks="sudo dpkg --purge --force-depends gcc-12; ! sudo dkms autoinstall -k $NEW; restart $NEW",
        finding="dkms-build-failed",
        mended="is_loaded",
        stays="other packages now need",
    ),
    Scenario(
        "dpkg was killed while it built the module",
        breaks="""sudo dpkg --unpack /lab/debian/pool/*/nvidia-kernel-dkms_*
                  echo 'MAKE[0]="pkill -KILL dpkg; pkill -KILL dkms"' | sudo tee /etc/dkms/${DRIVER/\\//-}.conf
                  sudo ln -s /bin/busybox /usr/bin/pkill; ! sudo dpkg --configure -a
                  sudo rm /etc/dkms/${DRIVER/\\//-}.conf""",
        finding="system-package-conflict",
        mended='is_loaded; test -z "$(dpkg --audit)"',
        stays="Have dpkg and apt finish",
    ),
    Scenario(
        "nouveau holds the card",
        breaks="""sudo rm /etc/modprobe.d/nvidia-blacklists-nouveau.conf
                  sudo cp /lab/$OLD/nouveau.ko /lib/modules/$OLD/kernel; sudo depmod
                  sudo touch -d 2020-01-01 /lib/modules/$OLD/modules.dep
                  at_start 'modprobe -b nouveau; modprobe nvidia'; restart""",
        finding="nouveau-active",
        mended="is_loaded",
    ),
    Scenario(
        "the driver was updated under its running module",
        breaks="""version=${DRIVER#*/}; sed "s/$version/${version%??}00/g" /lab/built/$OLD/nvidia-current.ko >older.ko
                  sudo modprobe -a $(modinfo -F depends older.ko | tr , ' ') ext4; sudo insmod older.ko
                  at_start modprobe nvidia""",
        finding="driver-library-mismatch",
        mended="is_loaded; grep -qF ${DRIVER#*/} /proc/driver/nvidia/version",
    ),
    Scenario(
        "the kernel enforces signatures without Secure Boot",
        breaks="restart $OLD module.sig_enforce=1",
        finding="secure-boot-blocks-driver",
        says="take module.sig_enforce=1 off the kernel's command line",
        person="restart $OLD",
        mended="is_loaded",
        stays="Load the kernel module",
    ),
    Scenario(
        "the module refuses the card",
        breaks="""sudo touch /etc/lab-no-card
                  at_start 'echo 0 >/proc/sys/kernel/dmesg_restrict; modprobe nvidia'; restart""",
        finding="gpu-fault",
        says="did not get an interrupt or address range",
        mended=LOADS,
        is_final=True,
    ),
    Scenario(
        "Secure Boot does not know the module's key",
        breaks="restart $OLD secure-boot",
        finding="secure-boot-blocks-driver",
        says="sudo mokutil --import /var/lib/dkms/mok.pub",
        person=f"printf '%s\\n' {MOK_PASSWORD} {MOK_PASSWORD} | sudo mokutil --import /var/lib/dkms/mok.pub; restart",
        mended="is_loaded",
        stays="Load the kernel module",
    ),
    Scenario(
        "the devices belong to a group that the user is not in",
        breaks="""sudo modprobe nvidia NVreg_DeviceFileGID=44 NVreg_DeviceFileMode=0660
                  sudo nvidia-smi || test -e /dev/nvidiactl""",
        finding="device-permission-denied",
        mended=": <>/dev/nvidiactl",
        says="Log out and in again",
        stays="Join the group",
    ),
    Scenario(
        "the driver's library was deleted",
        breaks=f"at_start modprobe nvidia; sudo modprobe nvidia; sudo rm {LIBCUDA}",
        finding="driver-missing",
        mended=IS_WHOLE,
        stays="Reinstall the driver's packages",
    ),
    Scenario(
        "a runfile was run over the packages",
        breaks=f"""at_start modprobe nvidia; sudo modprobe nvidia
                   printf '#!/bin/sh\\nrm $0 {LIBCUDA}\\n' >nvidia-uninstall; sudo install nvidia-uninstall /usr/bin""",
        flags="--strict",
        finding="mixed-install-methods",
        mended=f"test ! -e /usr/bin/nvidia-uninstall; {IS_WHOLE}",
        stays="Reinstall the driver's packages",
    ),
    Scenario(
        "nvcc has no compiler",
        breaks="""sudo modprobe nvidia; sudo dpkg --purge --force-depends build-essential g++ g++-12
                  printf '#!/bin/sh\\necho Cuda compilation tools, release 12.2, V12.2.140\\n' >nvcc
                  sudo install nvcc /usr/bin""",
        flags="--toolkit",
        finding="host-compiler-missing",
        mended="echo 'int main() {}' | g++ -x c++ -",
    ),
    Scenario(
        "loading the module never ends",
        breaks="sudo insmod /lab/$OLD/nvidia.ko & sleep 20",
        finding="driver-not-loaded",
        says="is being loaded",
        mended="is_loaded",
        is_final=True,
    ),
]
