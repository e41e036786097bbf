import ctypes
import platform
from contextlib import contextmanager

import numpy as np
import pytest

# The 32-bit word of glibc's `fenv_t` that says so, and its bits for inputs and for results.
FLUSH_BITS = {"x86_64": (7, 0x8040), "aarch64": (0, 1 << 24)}


@contextmanager
def flushing_to_zero():
    word, bits = FLUSH_BITS[platform.machine()]
    libm = ctypes.CDLL("libm.so.6")
    before, during = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    assert libm.fegetenv(before) == libm.fegetenv(during) == 0
    during[word] |= bits
    assert libm.fesetenv(during) == 0
    try:
        yield
    finally:
        libm.fesetenv(before)


@pytest.fixture(scope="session")
def flushing():
    """A context in which this thread takes subnormals for zero, as is checked here."""
    x = np.full(100, 1e-40, np.float32)
    assert (x + x).all()
    with flushing_to_zero():
        flushed = x + x
    assert not flushed.any()
    return flushing_to_zero


@pytest.fixture
def evaluate(target, flushing):
    """Runs expressions as one program. On the CPU, flush-to-zero must not change a bit."""

    def run(data, expressions):
        select = ", ".join(f"{text} AS c{i}" for i, text in enumerate(expressions))
        program = target.program(data, select, threads=1)
        results = list(program.run(data).values())
        if target.name == "cpu":
            with flushing():
                flushed = program.run(data).values()
            for text, usual, other in zip(expressions, results, flushed, strict=True):
                assert usual.tobytes() == other.tobytes(), f"flush-to-zero changes {text}"
        return dict(zip(expressions, results, strict=True))

    return run
