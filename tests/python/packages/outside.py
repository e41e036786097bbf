"""A user's folder, away from the checkout, and the jobs that each installation must do there."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
ARROW_INCLUDE_DIR = pa.get_include()
ARROW_LIBRARY = min(Path(pa.__file__).parent.glob("libarrow.so*"))
IMPORT_ORDERS = ["jitform numba jax", "jax numba jitform"]


@dataclass
class Outside:
    folder: Path

    def attempt(self, *words, **variables):
        """Runs a command with the checkout on no search path, and a cache of its own."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("JITFORM_", "PYTHON"))}
        own = {
            "PATH": os.defpath,
            "JITFORM_CACHE_DIR": self.folder / "kernels",
            "CCACHE_BASEDIR": self.folder,
            "TMPDIR": self.folder,
        }
        return subprocess.run(
            list(map(str, words)),
            cwd=self.folder,
            env=kept | {name: str(value) for name, value in (own | variables).items()},
            capture_output=True,
            text=True,
            timeout=3600,
            check=False,
        )

    def run(self, *words, **variables):
        done = self.attempt(*words, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def exports(self, library):
        listing = self.run("nm", "--dynamic", "--extern-only", "--defined-only", "-Cj", library)
        return listing.splitlines()

    def pip(self):
        """The start of a command that installs into a new environment, `venv`."""
        self.run(sys.executable, "-m", "venv", "--without-pip", "venv")
        pins = ROOT / "tools/requirements/build.txt"
        pip = [sys.executable, "-m", "pip", "--python", self.folder / "venv/bin/python"]
        return [*pip, "install", "--no-compile", "--constraint", pins]

    def check_cpp_consumer(self, *cmake_options):
        shutil.copytree(HERE / "consumer", self.folder / "consumer")
        arrow = [f"-DARROW_INCLUDE_DIR={ARROW_INCLUDE_DIR}", f"-DARROW_LIBRARY={ARROW_LIBRARY}"]
        self.run("cmake", "-Sconsumer", "-Bbuild", "-GNinja", *arrow, *cmake_options)
        self.run("cmake", "--build", "build")
        assert self.run("build/consumer").splitlines() == [
            "item: string TEA JAM null",
            "net: double 75 null 6",
            "overflow at row 0",
        ]

    def check_command(self, command, **variables):
        (self.folder / "prices.csv").write_text("item,price\ntea,100\njam,8\n")
        select = "upper(item) AS item, price * 2 AS two"
        printed = self.run(command, "run", "prices.csv", "--select", select, **variables)
        assert printed.replace('"', "") == "item,two\nTEA,200\nJAM,16\n"

    def check_beside_peers(self, python, order, **variables):
        script = shutil.copy(HERE / "beside_peers.py", self.folder)
        printed = self.run(python, script, *order.split(), JAX_PLATFORMS="cpu", **variables)
        assert printed.split() == 2 * order.split()
