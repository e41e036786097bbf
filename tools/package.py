"""Builds the wheel and the Debian package into dist/, for `tools/dev package`.

Each has a build folder of its own beside build/, where ccache finds the same objects.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import partial
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
SETTINGS = f"-C{ROOT / 'tools/settings.cmake'}"
EXTENSION = "jitform/jitform.duckdb_extension"

# Debian packages whose headers, tables or static libraries become part of our own binaries.
COMPILED_IN = [
    "libcli11-dev",
    "libdlpack-dev",
    "libfast-float-dev",
    "libutf8proc-dev",
    "llvm-22-dev",
    "nlohmann-json3-dev",
]


def run(*words: str | Path, **variables: str) -> None:
    subprocess.run(words, env=os.environ | variables, stdout=sys.stderr, check=True)


def only(folder: Path, pattern: str) -> Path:
    [path] = folder.glob(pattern)
    return path


def publish(package: Path) -> None:
    """Moves a package to dist/, in place of any older one of its kind."""
    DIST.mkdir(exist_ok=True)
    for older in DIST.glob(f"jitform*{package.suffix}"):
        if ("-abi3-" in older.name) == ("-abi3-" in package.name):
            older.unlink()
    print(shutil.move(package, DIST))


def copy_debian_licences(packages: Iterable[str], folder: Path) -> None:
    """Each package's copyright file, and the full texts that those only refer to."""
    folder.mkdir(parents=True)
    common = Path("/usr/share/common-licenses")
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / package).write_text(text)
        for name in re.findall(rf"{common}/([\w.-]*\w)", text):
            if (common / name).exists():
                shutil.copy(common / name, folder)


def copy_binding_licences(folder: Path) -> None:
    """Those of nanobind and of its hash map, which has its licence only atop its headers."""
    nanobind = metadata.distribution("nanobind")
    files = {file.name: file for file in nanobind.files or []}
    (folder / "nanobind").write_text(files["LICENSE"].read_text())
    (folder / "robin-map").write_text(files["robin_map.h"].read_text().partition("#ifndef")[0])


def bundled_packages(wheel: Path) -> list[str]:
    """The Debian package of each library that auditwheel copied into the unpacked wheel."""
    libraries = (wheel / "jitform.libs").iterdir()
    patterns = ["*/" + re.sub(r"-[0-9a-f]{8}\.", ".", file.name) for file in libraries]
    # It fails on a library from no package, whose licence we could not supply.
    owners = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    return [line.partition(":")[0] for line in owners.splitlines()]


def build_wheel(duckdb: Path, other_python: Path | None, scratch: Path) -> Path:
    python = (sys.executable, "-m")
    # Another Python lacks this environment's build tools, so pip gets it its own.
    isolation = () if other_python else ("--no-build-isolation",)
    run(
        *(other_python or sys.executable, "-m", "pip", "wheel", "--verbose", "--no-deps"),
        *isolation,
        *("--wheel-dir", scratch / "bare", ROOT),
        CMAKE_ARGS=shlex.join([SETTINGS, f"-DJITFORM_DUCKDB_INCLUDE_DIR={duckdb}"]),
        SKBUILD_BUILD_DIR="build-wheel-abi3" if other_python else "build-wheel",
        CXX=os.environ.get("CXX", "c++"),  # Python's default is another name, which ccache hashes.
    )
    # It is compressed once, at the end.
    repair = (*python, "auditwheel", "repair", "--zip-compression-level=0")
    run(*repair, "--wheel-dir", scratch / "bundled", only(scratch, "bare/*.whl"))
    run(*python, "wheel", "unpack", "--dest", scratch / "open", only(scratch, "bundled/*.whl"))

    wheel = only(scratch, "open/*")
    # DuckDB reads the extension's last bytes, which auditwheel's edit moves. It needs no edit.
    with ZipFile(only(scratch, "bare/*.whl")) as bare:
        (wheel / EXTENSION).write_bytes(bare.read(EXTENSION))
    licences = only(wheel, "*.dist-info") / "licenses/third-party"
    copy_debian_licences(COMPILED_IN + bundled_packages(wheel), licences)
    copy_binding_licences(licences)
    shutil.copy(duckdb / "LICENSE", licences / "duckdb")
    run(*python, "wheel", "pack", "--dest-dir", scratch, wheel)
    return only(scratch, "*.whl")


def build_debian_package(scratch: Path) -> Path:
    build = ROOT / "build-deb"
    run(
        *("cmake", "-S", ROOT, "-B", build, "-GNinja", SETTINGS, "--log-level=WARNING"),
        *("-DCMAKE_INSTALL_PREFIX=/usr", "-DJITFORM_BUILD_TESTS=0", "-DJITFORM_BUILD_BENCHMARKS=0"),
    )
    run("cmake", "--build", build)
    licences = scratch / "licences"
    copy_debian_licences(COMPILED_IN, licences)
    run(
        *("cpack", "--config", build / "CPackConfig.cmake", "-B", scratch),
        *("-D", f"CPACK_INSTALLED_DIRECTORIES={licences};usr/share/doc/jitform/third-party"),
    )
    return only(scratch, "*.deb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("duckdb", type=Path, help="the folder of DuckDB's C headers and licence")
    parser.add_argument(
        "--stable-abi",
        metavar="PYTHON",
        type=Path,
        help="only a wheel, by this Python 3.12",
    )
    given = parser.parse_args()
    wheel = partial(build_wheel, given.duckdb, given.stable_abi)
    os.umask(0o022)  # The packages keep their files' modes.
    for build in (wheel,) if given.stable_abi else (build_debian_package, wheel):
        with TemporaryDirectory(prefix="jitform-package-") as scratch:
            try:
                publish(build(Path(scratch)))
            except subprocess.CalledProcessError as failure:
                sys.exit(f"this failed: {shlex.join(map(str, failure.cmd))}")


if __name__ == "__main__":
    main()
