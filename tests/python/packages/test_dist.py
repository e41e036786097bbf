"""The wheel and the Debian package that `tools/dev package` has left in dist/."""

import json
import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from .outside import IMPORT_ORDERS, ROOT, Outside

pytestmark = pytest.mark.slow_route

ABI = "abi3" if sys.version_info >= (3, 12) else "cp311"

# What the manylinux policy lets a wheel take from the system.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+|z))\.so")

# Prints the files that jitform has the process map, beyond those of Python and pyarrow.
MAPPED = """
import bz2, ctypes, decimal, hashlib, lzma, pyarrow as pa, pyarrow.compute, ssl, uuid

def mapped():
    return {line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps") if " /" in line}

before = mapped()
import jitform as jf
table = pa.table({"x": [0.0] * 300_000, "s": ["abc"] * 300_000})
program = jf.TransformProgram(
    table.schema,
    "exp(x) AS e, regexp_matches(s, 'b+c$') AS m, "
    "hour(TIMESTAMPTZ '2024-07-01 12:00:00+00' AT TIME ZONE 'Europe/Paris') AS h",
)
assert program.run(table).slice(299_999).to_pylist() == [{"e": 1.0, "m": True, "h": 14}]
assert jf.stats()["compiles"] == 1
print(*mapped() - before, sep="\\n")
"""


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """A new environment that has the wheel and what it asks for."""
    outside = Outside(tmp_path_factory.mktemp("wheel"))
    [wheel] = ROOT.glob(f"dist/*-{ABI}-manylinux*.whl")
    outside.run(*outside.pip(), wheel)
    yield outside.folder / "venv"
    shutil.rmtree(outside.folder)


@pytest.fixture(scope="module")
def packages(venv):
    [folder] = venv.glob("lib/python*/site-packages")
    return folder


def test_the_wheel_runs_a_file_with_no_tool_on_path(outside, venv):
    outside.check_command(venv / "bin/jitform", PATH=outside.folder)


def test_the_wheels_command_works_through_a_link(outside, venv):
    (outside.folder / "jitform").symlink_to(venv / "bin/jitform")
    outside.check_command("./jitform")


def test_the_wheel_maps_no_library_of_this_machine_but_the_systems(outside, venv, packages):
    mapped = [Path(line) for line in outside.run(venv / "bin/python", "-c", MAPPED).splitlines()]
    assert any(path.parent == packages / "jitform.libs" for path in mapped)
    assert [path for path in mapped if re.match("libLLVM|libclang", path.name)] == []
    foreign = [p for p in mapped if venv not in p.parents and p.parent.name != "lib-dynload"]
    assert [path for path in foreign if not SYSTEM.match(path.name)] == []


def test_the_wheels_command_loads_no_library_but_its_own_and_the_systems(outside, venv):
    words = ["compile", "--schema", "a DOUBLE", "--select", "exp(a)"]
    done = outside.attempt(venv / "bin/jitform", *words, LD_DEBUG="libs")
    assert done.stdout == "cpu: compiled\n"
    after_python = done.stderr.rpartition("calling init: /lib64/ld-linux")[2]
    loaded = [Path(name).resolve() for name in re.findall(r"calling init: (.*)", after_python)]
    assert any(venv in path.parents for path in loaded)
    assert [p for p in loaded if venv not in p.parents and not SYSTEM.match(p.name)] == []


def test_the_wheels_compiler_loads_the_wheels_llvm(outside, venv, packages):
    done = outside.attempt(packages / "jitform/bin/jitform-compiler", "--identity", LD_DEBUG="libs")
    assert done.stdout.startswith("pipeline ")
    loaded = [Path(name).resolve() for name in re.findall(r"calling init: (.*)", done.stderr)]
    assert any(path.name.startswith("libLLVM") for path in loaded)
    assert [p for p in loaded if venv not in p.parents and not SYSTEM.match(p.name)] == []


@pytest.mark.parametrize("target", ["cuda:sm_90", "hip:gfx942"])
def test_the_wheel_compiles_for_a_gpu(outside, venv, target):
    compilers = {name: os.environ.get(name, "") for name in ("JITFORM_NVRTC", "JITFORM_HIPRTC")}
    machine = json.loads(outside.run(venv / "bin/jitform", "devices", "--json", **compilers))
    if problem := machine[target.partition(":")[0]]["compiler_problem"]:
        pytest.skip(problem)
    words = ["compile", "--schema", "a DOUBLE", "--select", "a * 2", "--target", target]
    assert outside.run(venv / "bin/jitform", *words, **compilers) == f"{target}: compiled\n"


def test_duckdb_loads_the_wheels_extension_by_itself(outside, packages):
    script = """
import duckdb, sys
db = duckdb.connect(config={"allow_unsigned_extensions": True})
db.load_extension(sys.argv[1])
print(db.sql("SELECT jitform_integer('lambda a: a + 1', 41)").fetchall())
"""
    extension = packages / "jitform/jitform.duckdb_extension"
    printed = outside.run(sys.executable, "-c", script, extension, JITFORM_COMPILE="eager")
    assert printed == "[(42,)]\n"


def test_the_wheel_has_the_licences_of_what_it_bundles(packages):
    [licences] = packages.glob("jitform-*.dist-info/licenses/third-party")
    assert "LLVM Exceptions" in (licences / "libllvm22").read_text()
    assert {"llvm-22-dev", "libsleef3", "nanobind", "libcli11-dev", "Apache-2.0"} <= {
        file.name for file in licences.iterdir()
    }


@pytest.mark.parametrize("order", IMPORT_ORDERS)
def test_the_wheel_lives_beside_numba_and_jax(outside, venv, order):
    outside.check_beside_peers(venv / "bin/python", order, PYTHONPATH=sysconfig.get_path("platlib"))


@pytest.fixture
def deb():
    [package] = ROOT.glob("dist/*.deb")
    return package


def test_apt_would_install_the_debian_package_and_its_llvm(outside, deb):
    assert "Inst jitform" in outside.run("apt-get", "install", "--simulate", "--reinstall", deb)
    depends = outside.run("dpkg-deb", "--field", deb, "Depends")
    assert "libclang-cpp22" in depends
    assert "-dev" not in depends


def test_the_debian_package_stays_under_usr_and_has_its_licences(outside, deb):
    outside.run("dpkg-deb", "--extract", deb, "root")
    assert [folder.name for folder in (outside.folder / "root").iterdir()] == ["usr"]
    licences = outside.folder / "root/usr/share/doc/jitform"
    assert (licences / "copyright").read_text() == (ROOT / "LICENSE").read_text()
    assert (licences / "third-party/libcli11-dev").is_file()


def test_the_debian_package_serves_a_cpp_program(outside, deb):
    outside.run("dpkg-deb", "--extract", deb, "root")
    outside.check_cpp_consumer(f"-DCMAKE_PREFIX_PATH={outside.folder}/root/usr")


def test_the_debian_packages_command_compiles_and_says_that_run_needs_the_wheel(outside, deb):
    outside.run("dpkg-deb", "--extract", deb, "root")
    words = ["compile", "--schema", "a INTEGER", "--select", "a * 2"]
    assert outside.run("root/usr/bin/jitform", *words) == "cpu: compiled\n"
    done = outside.attempt("root/usr/bin/jitform", "run", "prices.csv", "--select", "*")
    assert done.returncode == 1
    assert "Install the jitform wheel" in done.stderr
