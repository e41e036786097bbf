"""What the `jitform` command does for GPUs, on a machine that need not have one."""

import json

import pytest
from targets import stand_in_folder, use_compiler

PROGRAM = ["--schema", "a INTEGER, b DOUBLE", "--select", "a * b"]
NO_COMPILERS = {"JITFORM_NVRTC": "/absent/libnvrtc.so", "JITFORM_HIPRTC": "/absent/libhiprtc.so"}


def test_devices_says_what_is_missing(command):
    env = NO_COMPILERS | {"LD_LIBRARY_PATH": str(stand_in_folder("cuda")), "STAND_IN_DEVICES": "0"}
    report = json.loads(command("devices", "--json", env=env).stdout)
    assert report["cpu"]["targets"][0] == "cpu"
    assert (report["cuda"]["compiler"], report["cuda"]["devices"]) == (None, [])
    assert "set JITFORM_NVRTC" in report["cuda"]["compiler_problem"]
    assert "CUDA_ERROR_NO_DEVICE" in report["cuda"]["device_problem"]
    assert "/absent/libhiprtc.so" in report["hip"]["compiler_problem"]

    done = command("devices", env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert f"none: {report['cuda']['device_problem']}\n" in done.stdout


@pytest.mark.parametrize(
    ("kind", "compiler", "architecture", "target"),
    [("cuda", "NVRTC", "86", "cuda:sm_86"), ("hip", "hiprtc", "gfx1100", "hip:gfx1100")],
)
def test_devices_lists_what_can_be_used(command, monkeypatch, kind, compiler, architecture, target):
    use_compiler(kind, monkeypatch)
    env = {
        "LD_LIBRARY_PATH": str(stand_in_folder(kind)),
        "STAND_IN_DEVICES": "2",
        "STAND_IN_ARCHITECTURE": architecture,
        "STAND_IN_MEMORY_CAP": str(2**30),
    }
    report = json.loads(command("devices", "--json", env=env).stdout)[kind]
    assert report["compiler"].startswith(compiler)
    assert (report["compiler_problem"], report["device_problem"]) == (None, None)
    found = [(each["index"], each["target"], each["memory_bytes"]) for each in report["devices"]]
    assert found == [(0, target, 2**30), (1, target, 2**30)]
    assert (
        f"{report['devices'][1]['name']}, {target}, 1.0 GiB\n" in command("devices", env=env).stdout
    )


@pytest.mark.parametrize(
    ("target", "instruction"), [("cuda:sm_90", "mul.rn.f64"), ("hip:gfx942", "v_mul_f64")]
)
def test_compile_fills_the_cache_without_a_device(command, monkeypatch, target, instruction):
    use_compiler(target.partition(":")[0], monkeypatch)
    assert command("compile", *PROGRAM, "--target", target).stdout == f"{target}: compiled\n"
    again = command("compile", *PROGRAM, "--target", target, env=NO_COMPILERS)
    assert again.stdout == f"{target}: already in the cache\n"

    entries = json.loads(command("cache", "list", "--json").stdout)
    [entry] = [each for each in entries if each["program"] == "a * b"]
    assert entry["target"] == target
    shown = json.loads(command("cache", "show", entry["key"], "--json").stdout)
    assert instruction in shown["disassembly"]
    assert "compiler" in [field["name"] for field in shown["description"]]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("cuda:sm_999", "does not compile for cuda:sm_999:\nnvrtc: error: invalid value"),
        ("cuda:hopper", "Write cuda, or an architecture like cuda:sm_90"),
        ("hip:gfx9999", "an architecture that it does not know"),
    ],
)
def test_an_unknown_architecture_is_an_error_and_no_crash(command, monkeypatch, target, message):
    use_compiler(target.partition(":")[0], monkeypatch)
    done = command("compile", *PROGRAM, "--target", target)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
