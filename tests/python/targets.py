"""Fixtures that run one test body on the CPU and on GPUs, real where there is one, else emulated.

    def test_sum(target):       # or `gpu`, which leaves out the CPU
        program = target.program(schema, "a + b")

The stand-in drivers of tests/gpu are loaded into this process, where the library then finds them.
A test that needs a machine without a driver must therefore start a process of its own.
"""

import ctypes
import functools
import json
import os
import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import jitform as jf
import pytest

# By default the costly tests share their work out among the targets.
IS_EXHAUSTIVE = os.environ.get("JITFORM_GPU_TESTS") == "all"
# CUDA documents at most 4 for an approximate function, and the CPU may be 1 from the truth.
APPROXIMATE_ULPS = 5
# One device for each width of a wave.
AMD_DEVICES = ["gfx942", "gfx1100"]
GPUS = {"cuda": ("cuda", 0), "hip-wave64": ("hip", 0), "hip-wave32": ("hip", 1)}
DRIVERS = {"cuda": "libcuda.so.1", "hip": "libamdhip64.so.6"}
GEMM_LIBRARIES = {"cuda": "libcublasLt.so.13", "hip": "libhipblaslt.so.1"}


class StandIn:
    """An emulated driver, with the controls of tests/gpu/device_model/README.md."""

    def __init__(self, kind):
        self._library = ctypes.CDLL(str(stand_in_folder(kind) / DRIVERS[kind]))
        ctypes.CDLL(str(stand_in_folder(kind) / GEMM_LIBRARIES[kind]))
        self._library.stand_in_count.restype = ctypes.c_int64
        self._library.stand_in_last_violation.restype = ctypes.c_char_p
        if kind == "hip":
            self._library.stand_in_set_architecture(",".join(AMD_DEVICES).encode())
        self.reset()

    def count(self, name):
        return self._library.stand_in_count(name.encode())

    def set(self, name, value):
        self._library.stand_in_set(name.encode(), ctypes.c_int64(value))

    def fail(self, function, nth, code):
        self._library.stand_in_fail(function.encode(), ctypes.c_int64(nth), code)

    def last_violation(self):
        return self._library.stand_in_last_violation().decode()

    def reset(self):
        self._library.stand_in_reset()
        self.set("devices", len(AMD_DEVICES))


@dataclass(frozen=True)
class Target:
    name: str
    """cpu, cuda or hip."""
    device: int = 0
    stand_in: StandIn | None = None
    """None for real hardware."""

    @property
    def options(self):
        return {"target": self.name, "device": self.device}

    def program(self, *arguments, **options):
        return jf.TransformProgram(*arguments, **self.options, **options)


def stand_in_folder(kind):
    return Path(shutil.which("jitform")).parents[1] / "tests/gpu" / f"{kind}_stand_in/lib"


@functools.cache
def _machine():
    return json.loads(subprocess.check_output(["jitform", "devices", "--json"], timeout=120))


_stand_in = functools.cache(StandIn)


def lacking(kind, why):
    """CI has both compilers, so there a skip would hide that these tests no longer run."""
    if os.environ.get("CI") == "true" and (kind == "cuda" or platform.machine() == "x86_64"):
        pytest.fail(why)
    pytest.skip(why)


def use_compiler(kind, monkeypatch):
    """Lets this test, and the processes that it starts, compile for that kind of GPU, or skips."""
    if kind == "hip" and not _machine()[kind]["devices"]:
        # It is the real compiler, and also keeps the bitcode that the stand-in driver runs.
        wrapper = stand_in_folder(kind) / "libhiprtc.so.6"
        if not wrapper.exists():
            lacking(kind, "the HIP stand-in is not built: `tools/dev help` says what it needs")
        monkeypatch.setenv("JITFORM_HIPRTC", str(wrapper))
    elif problem := _machine()[kind]["compiler_problem"]:
        lacking(kind, problem)


def _open(name, monkeypatch):
    if name == "cpu":
        yield Target("cpu")
        return
    kind, device = GPUS[name]
    use_compiler(kind, monkeypatch)
    if real := _machine()[kind]["devices"]:
        yield Target(kind, min(device, len(real) - 1))
        return
    if not (stand_in_folder(kind) / DRIVERS[kind]).exists():
        lacking(kind, f"the target {kind}_stand_in is not built")
    stand_in = _stand_in(kind)
    yield Target(kind, device, stand_in)
    violations, last = stand_in.count("violations"), stand_in.last_violation()
    stand_in.reset()
    assert violations == 0, last


@pytest.fixture(params=["cpu", *GPUS])
def target(request, monkeypatch):
    yield from _open(request.param, monkeypatch)


@pytest.fixture(params=list(GPUS))
def gpu(request, monkeypatch):
    yield from _open(request.param, monkeypatch)
