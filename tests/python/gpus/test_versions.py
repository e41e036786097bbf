"""Compilers and drivers of other releases. Small libraries pose as those compilers."""

import os
import subprocess
import sys

import pytest
from targets import stand_in_folder, use_compiler

PROGRAM = ["--schema", "a INTEGER", "--select", "a * 3"]
FUNCTIONS = ["DestroyProgram", "CompileProgram", "GetProgramLogSize", "GetProgramLog"]
FUNCTIONS += ["CreateProgram", "GetCUBINSize", "GetCUBIN", "GetCodeSize", "GetCode"]


def posing(path, prefix, major, minor):
    source = f"int {prefix}Version(int* a, int* b) {{ *a = {major}; *b = {minor}; return 0; }}"
    source += "".join(f"int {prefix}{name}() {{ return 1; }}" for name in FUNCTIONS)
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", path, f"-Wl,-soname,{path.name}"]
    subprocess.run(command, input=source, text=True, check=True)
    return str(path)


@pytest.mark.parametrize(
    ("file", "prefix", "target", "message"),
    [
        ("libnvrtc.so.12", "nvrtc", "cuda:sm_90", "NVRTC 12.1 is too old. Install 12.3 or later"),
        ("libhiprtc.so.6.2.60202", "hiprtc", "hip:gfx942", "6.2.60202 is too old. Install 6.3"),
    ],
)
def test_a_compiler_that_is_too_old_is_named(command, tmp_path, file, prefix, target, message):
    env = {f"JITFORM_{prefix.upper()}": posing(tmp_path / file, prefix, 12, 1)}
    assert message in command("compile", *PROGRAM, "--target", target, env=env).stderr


def test_an_old_nvrtc_that_the_host_has_loaded_gives_way(tmp_path, monkeypatch):
    use_compiler("cuda", monkeypatch)
    script = f"""if True:
        import ctypes, jitform as jf, pyarrow as pa
        ctypes.CDLL({posing(tmp_path / "libnvrtc.so.12", "nvrtc", 12, 1)!r})
        jf.TransformProgram({{"a": pa.int8()}}, "~a", target="cuda:sm_80", compile_only=True)
        print(jf.stats()["compiles"] > 0)"""
    env = os.environ | {"JITFORM_CACHE_DIR": str(tmp_path / "cache")}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == "True\n"


def test_a_driver_that_is_too_old_for_the_code_is_named(command, monkeypatch, tmp_path):
    use_compiler("cuda", monkeypatch)
    (tmp_path / "in.csv").write_text("a\n1\n")
    env = {"LD_LIBRARY_PATH": str(stand_in_folder("cuda")), "STAND_IN_DRIVER_VERSION": "11080"}
    done = command("run", tmp_path / "in.csv", "--select", "a * 3", "--target", "cuda", env=env)
    assert "NVIDIA's driver is too old: it is for CUDA 11.8" in done.stderr


def test_cached_code_does_not_outlive_an_upgrade_of_its_compiler(command, monkeypatch, tmp_path):
    use_compiler("cuda", monkeypatch)

    def compile_with(**env):
        return command("compile", *PROGRAM, "--target", "cuda:sm_90", env=env)

    assert compile_with().stdout == "cuda:sm_90: compiled\n"
    older = posing(tmp_path / "older.so", "nvrtc", 12, 3)
    newer = posing(tmp_path / "newer.so", "nvrtc", 99, 0)
    for env in {}, {"JITFORM_NVRTC": older}, {"JITFORM_NVRTC": newer, "JITFORM_CACHE_STRICT": "1"}:
        assert compile_with(**env).stdout == "cuda:sm_90: already in the cache\n"
    assert "it refuses the source" in compile_with(JITFORM_NVRTC=newer).stderr
