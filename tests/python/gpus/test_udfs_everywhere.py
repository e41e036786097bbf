"""The UDFs of the manual and of the CPU's tests, on GPUs."""

import ctypes
import functools
import inspect

import jitform as jf
import pyarrow as pa
import pytest
import test_udf
from manual import ROOT, blocks

pytestmark = pytest.mark.parametrize("gpu", ["cuda", "hip-wave64"], indirect=True)

# These give a UDF the host's memory.
LEFT_OUT = ("user_data", "python_runs")
TESTS = [
    test
    for name, test in vars(test_udf).items()
    if name.startswith("test_")
    and not any(word in name for word in LEFT_OUT)
    and not inspect.signature(test).parameters
]
TESTS += [
    functools.partial(test_udf.test_a_udf_takes_and_gives_text_in_every_layout, pa.string(), 0),
    functools.partial(
        test_udf.test_a_function_runs_in_no_row_that_does_not_reach_it,
        "if(n <> 0, share(coded), 0)",
        None,
        [0, 3, 4],
    ),
]


@pytest.fixture(autouse=True)
def _on_the_gpu(gpu, monkeypatch):
    monkeypatch.setattr(
        jf, "TransformProgram", functools.partial(jf.TransformProgram, **gpu.options)
    )


def test_the_manuals_udfs_run(gpu, monkeypatch):
    usual, held = jf.RunOptions, []

    def with_user_data_on_the_gpu(user_data=None, **options):
        if user_data is not None:
            held.append(jf.to_device({"x": pa.array(user_data)}, gpu.name, gpu.device)["x"])
            user_data = address_of(held[-1])
        return usual(user_data=user_data, **options)

    monkeypatch.setattr(jf, "RunOptions", with_user_data_on_the_gpu)
    variables = {}
    for text in blocks(ROOT / "docs/udf.md", "python"):
        exec(text, variables)
    assert held


@pytest.mark.parametrize("test", TESTS, ids=lambda test: getattr(test, "func", test).__name__)
def test_the_cpus_test_passes(test):
    test()


def address_of(column):
    """A DLPack tensor starts with that of its data."""
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    capsule = column.__dlpack__()
    return ctypes.c_void_p.from_address(pointer_in(capsule, b"dltensor")).value
