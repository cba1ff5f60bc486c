"""Makes a wheel of a few hundred bytes."""

import base64
import hashlib
import io
import zipfile


def wheel(name, version, files, needs=()):
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    extras = sorted({need.split("'")[1] for need in needs if "extra ==" in need})
    metadata += "".join(f"Provides-Extra: {extra}\n" for extra in extras)
    # Python takes a file of the same size, written in the same second, for the one that it compiled before.
    padding = "#" * (sum(version.encode()) % 251) + "\n"
    contents = {
        **{path: text + padding if path.endswith(".py") else text for path, text in files.items()},
        f"{stem}.dist-info/METADATA": metadata + "".join(f"Requires-Dist: {need}\n" for need in needs),
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{stem}.dist-info/RECORD"
    rows = []
    for path, text in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).rstrip(b"=").decode()
        rows.append(f"{path},sha256={digest},{len(text)}\n")
    contents[record] = "".join(rows) + f"{record},,\n"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, text in contents.items():
            archive.writestr(path, text)
    return f"{stem}-py3-none-any.whl", buffer.getvalue()
