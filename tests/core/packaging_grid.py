"""Prints what Python's `packaging` says of a grid of specifiers and versions.

The first line has the versions. Each other has a specifier, a tab, and "invalid" or a 0 or 1 for each version.
"""

import itertools

import packaging
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

RELEASES = ["2", "2.4", "2.4.0", "2.4.1", "2.4.1.3", "2.5", "2.40", "3.0", "1!2.4"]
TAILS = [
    "",
    "a1",
    "a2",
    "b1",
    "rc1",
    ".post0",
    ".post2",
    ".dev0",
    ".dev20261230120000",
    "a1.dev2",
    "a1.post1",
    ".post2.dev1",
]
LOCALS = ["", "+cu126", "+acme.7"]
SPELLINGS = [
    "v2.4",
    " 2.4",
    "02.04",
    "0!2.4",
    "2.4-2",
    "2.4a1-1",
    "2.4.RC1",
    "2.4c1",
    "2.4pre1",
    "2.4-preview.1",
    "2.4alpha",
    "2.4_beta_1",
    "2.4r2",
    "2.4.rev2",
    "2.4post",
    "2.4-dev",
    "2.4+CU126",
    "2.4+acme-007",
    "2.4.post2a1",
    "2.4.x",
    "2.4.",
    "2.4+",
    "2.4+cu126.*",
    "2.*.1",
    "2.4.dev0.*",
    "two",
    "2.4 1",
]
OPERATORS = ["==", "!=", "<=", ">=", "<", ">", "~="]

versions = [Version("".join(parts)) for parts in itertools.product(RELEASES, TAILS, LOCALS)]
written = ["".join(parts) for parts in itertools.product(RELEASES, TAILS, LOCALS[:2])]
specifiers = [a + b for a in OPERATORS for b in written + SPELLINGS + [r + ".*" for r in RELEASES]]
specifiers += ["===" + text for text in written + ["two"]]
specifiers += [f"{a}2.4, {b}2.5" for a in OPERATORS for b in OPERATORS] + ["", ">=2.4,", "2.4", "=2.4", "=>2.4"]


def was_mended(specifier, version):
    """Before release 26, `packaging` departed from PEP 440 in these corners."""
    if int(packaging.__version__.split(".")[0]) >= 26 or specifier.operator not in ("<", ">", "~="):
        return False
    bound = Version(specifier.version)
    if specifier.operator == "~=":
        return str(bound) != specifier.version
    return str(bound) != bound.base_version and Version(bound.base_version) == Version(version.base_version)


print(*versions)
for text in specifiers:
    try:
        parsed = SpecifierSet(text)
    except InvalidSpecifier:
        print(text + "\tinvalid")
        continue
    answers = (
        "?" if any(was_mended(one, v) for one in parsed) else "01"[parsed.contains(v, prereleases=True)]
        for v in versions
    )
    print(text + "\t" + "".join(answers))
