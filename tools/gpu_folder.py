"""Packs the folder that tries jitform on a machine with a GPU, for `tools/dev gpu-folder`.

It is the wheel without LLVM, which only the CPU's compiler needs, and the GPU tests and benchmarks.
"""

import argparse
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipFile

from elftools.elf.elffile import ELFFile

SCRIPTS = Path(__file__).resolve().parent.parent / "tests/gpu/portable/folder"
MOST_BYTES = 60_000_000


def unpack(wheel: Path, folder: Path) -> None:
    with ZipFile(wheel) as archive:
        for entry in archive.infolist():
            Path(archive.extract(entry, folder)).chmod(entry.external_attr >> 16 & 0o777)


def needed_by(binary: Path) -> list[str]:
    with binary.open("rb") as file:
        if file.read(4) != b"\x7fELF":
            return []
        dynamic = ELFFile(file).get_section_by_name(".dynamic")
        return [tag.needed for tag in dynamic.iter_tags("DT_NEEDED")]


def files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def drop_unneeded(libraries: Path, binaries: Iterable[Path]) -> None:
    unneeded = {library.name: library for library in libraries.iterdir()}
    waiting = list(binaries)
    while waiting:
        waiting += [unneeded.pop(name) for name in needed_by(waiting.pop()) if name in unneeded]
    for library in unneeded.values():
        library.unlink()


def pack(wheel: Path, gpu_check: Path, folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    shutil.copytree(SCRIPTS, folder, ignore=shutil.ignore_patterns("__pycache__"))
    unpack(wheel, folder)
    package = folder / "jitform"
    for unused in "bin/jitform", "bin/jitform-compiler", "jitform.duckdb_extension":
        (package / unused).unlink(missing_ok=True)
    drop_unneeded(folder / "jitform.libs", files_in(package))
    # It has the part of the compiler process that serves GPUs.
    shutil.copy(gpu_check, package / "bin/jitform-compiler")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "wheel", "gpu_check", "folder":
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    pack(given.wheel, given.gpu_check, given.folder)
    size = sum(file.stat().st_size for file in files_in(given.folder))
    print(f"{given.folder}: {size / 1e6:.0f} MB. Copy it to the machine, and run check.py there")
    if size >= MOST_BYTES:
        sys.exit(f"it should be under {MOST_BYTES / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
