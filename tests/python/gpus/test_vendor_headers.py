"""jitform declares the vendors' functions and numbers itself. Their real headers must agree."""

import os
import subprocess
from pathlib import Path

import pytest


def check(root, source, folder, header, *flags):
    if not (folder / header).exists():
        pytest.skip(f"{header} is not in {folder}")
    file = root / "tests/gpu/vendor_headers" / source
    command = ["c++", "-std=c++20", "-fsyntax-only", "-w", f"-I{root / 'src'}", f"-I{folder}"]
    done = subprocess.run([*command, *flags, file], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_nvidias_headers_agree(root):
    folder = Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda", "include")
    check(root, "cuda.cpp", folder, "cublasLt.h", f"-I{folder / 'cccl'}")


def test_amds_headers_agree(root):
    usual = Path(os.environ.get("ROCM_PATH") or "/opt/rocm", "include")
    folder = Path(os.environ.get("JITFORM_HIP_HEADERS") or usual)
    check(root, "hip.cpp", folder, "hip/hip_runtime_api.h", "-D__HIP_PLATFORM_AMD__")
