"""Finds the GPU and the optional libraries for the other scripts here."""

import importlib
import importlib.util
import sys

import jitform as jf
import pyarrow as pa


def find_target():
    problems = []
    for target in "cuda", "hip":
        try:
            jf.to_device(pa.table({"x": [0]}), target)
        except jf.Error as problem:
            problems.append(f"{target}: {problem}")
        else:
            return target
    sys.exit("\n".join(["There is no GPU.", *problems]))


def library(name):
    """The module, or None."""
    if importlib.util.find_spec(name) is None:
        print(f"skipped: {name} is not installed")
        return None
    return importlib.import_module(name)
