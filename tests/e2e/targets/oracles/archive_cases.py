"""Archives whose members are written where their names say, or only below a folder."""

import io
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path


def flawed_zip(data: bytes) -> None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            Path("out", name).write_bytes(archive.read(name))


def safe_zip(data: bytes) -> None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall("out")


def flawed_tar(data: bytes) -> None:
    with suppress(tarfile.TarError), tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for member in archive:
            Path("out", member.name).touch()
