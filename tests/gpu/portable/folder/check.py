#!/usr/bin/env python3
"""Tries jitform on this machine's GPUs: the tests, exchange with other libraries, and benchmarks.

It needs the GPU's driver and compiler, and Python 3.12 or later with pyarrow. It uses PyTorch, CuPy
and numba-cuda if they are installed. Each part runs in a process of its own, so all of them report.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
NATIVE = HERE / "jitform/bin/jitform-compiler"  # It is jitform_gpu_check.
PARTS = {
    "tests": [NATIVE, "--gtest_brief=1"],
    "udfs": [sys.executable, HERE / "udfs.py"],
    "exchange": [sys.executable, HERE / "exchange.py"],
    "benchmark": [NATIVE, "--benchmark"],
    "cupy": [sys.executable, HERE / "beside_cupy.py"],
}


def packaged_libraries():
    """The folders of NVIDIA's Python packages, as PyTorch and CuPy install them."""
    nvidia = importlib.util.find_spec("nvidia")
    roots = nvidia.submodule_search_locations if nvidia else []
    return [str(folder) for root in roots for folder in sorted(Path(root).glob("*/lib"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="by default, all")
    path = [os.environ.get("LD_LIBRARY_PATH"), *packaged_libraries()]
    statuses = {}
    with TemporaryDirectory(prefix="jitform-check-") as cache:
        variables = {"JITFORM_CACHE_DIR": cache, "LD_LIBRARY_PATH": ":".join(filter(None, path))}
        for part in parser.parse_args().parts or PARTS:
            print(f"\n== {part}", flush=True)
            statuses[part] = subprocess.call(PARTS[part], env=os.environ | variables)
    print("\n== summary")
    for part, status in statuses.items():
        print(f"{part:10} {f'FAILED, with status {status}' if status else 'no failure'}")
    return any(statuses.values())


if __name__ == "__main__":
    sys.exit(main())
