"""What the command leaves behind and prints: replaced files, descriptors, signals and escapes."""

import ctypes
import os
import signal
import stat
import subprocess
import time
from pathlib import Path

import jitform as jf
import pyarrow as pa
import pytest

WRITERS = {
    "run": ["run", "in.csv", "--select", "a", "--format", "csv", "-o"],
    "convert": ["convert", "p.json", "-o"],
}
ENDINGS = [signal.SIGINT, signal.SIGTERM]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("a\n1\n")
    Path("p.json").write_bytes(jf.TransformProgram({"a": pa.int64()}, "a").save())


def written_by(writer):
    return Path("in.csv" if writer == "run" else "p.json").read_text()


@pytest.mark.parametrize("writer", WRITERS)
def test_a_replaced_file_keeps_its_owner_and_links_and_loses_set_user_id(command, writer):
    (old := Path("old")).write_text("old")
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(old, *owner)
    old.chmod(0o6755)
    Path("link").symlink_to("old")
    assert command(*WRITERS[writer], "link").returncode == 0
    status = old.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (*owner, 0o755)
    assert (old.read_text(), Path("link").is_symlink()) == (written_by(writer), True)


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        ("run", "/dev/stdout"),
        ("convert", "/dev/fd/1"),
        ("convert", "/proc/self/fd/1"),
        ("convert", "link"),
    ],
)
def test_an_inherited_descriptor_is_written_where_the_shell_left_off(writer, name):
    Path("link").symlink_to("/dev/stdout")
    script = '(echo a; jitform "$@"; echo b) > f'
    subprocess.run(["sh", "-c", script, "sh", *WRITERS[writer], name], check=True)
    assert Path("f").read_text() == f"a\n{written_by(writer)}b\n"


def start(*words, **options):
    """With SIGINT as a terminal would leave it: a background job starts with it ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(["jitform", *words], stderr=subprocess.PIPE, **options)
    finally:
        signal.signal(signal.SIGINT, earlier)


def wait_until(job, condition):
    while not condition():
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.01)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ended_run_leaves_no_draft_and_no_copy_of_its_input(tmp_path, ending):
    (scratch := tmp_path / "scratch").mkdir()
    before = sorted(tmp_path.rglob("*"))
    words = ["run", "-", "--select", "a", "--trace", "t.json"]
    with start(*words, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": scratch}) as job:
        job.stdin.write(b"a\n" * 2**20)  # More than a pipe holds, so the copy has begun.
        job.stdin.flush()
        assert list(scratch.glob("*/*"))
        assert list(tmp_path.glob(".jitform-*"))
        job.send_signal(ending)
        assert (job.wait(60), job.stderr.read()) == (128 + ending, b"")
    assert sorted(tmp_path.rglob("*")) == before


def catches(job, number):
    status = Path(f"/proc/{job.pid}/status").read_text()
    return int(status.partition("SigCgt:")[2].split()[0], 16) >> (number - 1) & 1


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_signal_ends_a_build_and_nothing_is_saved(tmp_path, ending):
    select = ", ".join(f"sin(a + {i}) * cos(a * {i}) AS c{i}" for i in range(1500))
    words = ["compile", "--schema", "a DOUBLE", "--select", select, "--save", "saved.json"]
    with start(*words, env=os.environ | {"JITFORM_CACHE_DIR": tmp_path / "cache"}) as job:
        wait_until(job, lambda: catches(job, ending))
        job.send_signal(ending)
        assert (job.wait(60), job.stderr.read()) == (-ending, b"")
    assert not Path("saved.json").exists()
    assert not list(tmp_path.rglob("*.jfk"))


def test_a_signal_ends_a_write_that_waits_for_a_reader():
    os.mkfifo("pipe")
    with start(*WRITERS["convert"], "pipe") as job:
        state = Path(f"/proc/{job.pid}/stat")
        wait_until(job, lambda: catches(job, signal.SIGTERM) and ") S " in state.read_text())
        job.terminate()
        assert (job.wait(60), job.stderr.read()) == (-signal.SIGTERM, b"")


def test_a_signal_that_another_thread_takes_ends_that_wait_too():
    os.mkfifo("pipe")
    with start(*WRITERS["convert"], "pipe") as job:
        try:
            tasks = Path(f"/proc/{job.pid}/task")

            def signal_the_others():
                others = {int(task.name) for task in tasks.iterdir()} - {job.pid}
                return any(tgkill(job.pid, other, signal.SIGTERM) == 0 for other in others)

            tgkill = ctypes.CDLL(None).tgkill
            wait_until(job, lambda: catches(job, signal.SIGTERM) and signal_the_others())
            assert job.wait(60) == -signal.SIGTERM
        finally:
            job.kill()


def test_escape_codes_in_names_never_reach_the_terminal(command, run):
    name = "a\x1b[2J\x9b"
    Path("note.csv").write_text(f"{name},b\n1,x\nNA,y\n")
    Path(f"{name}.jsonl").write_text('{"a\\u001b[2J": 1}\n{"a\\u001b[2J": "x"}\n')
    Path("evil.json").write_bytes(jf.TransformProgram({name: pa.int64()}, "*").save())
    for done in (
        run("note.csv", "--select", "*", "-o", "out.csv"),
        run(f"{name}.jsonl", "--select", "*", "-o", "out.csv"),
        run("in.csv", "--program", "evil.json"),
        run("in.csv", "--select", "a", f"--{name}"),
        command("explain", "--program", "evil.json", "--source"),
        command("explain", "--schema", f'"{name}" DATE', "--select", f'"{name}s"'),
        command("explain", name),
    ):
        shown = done.stdout + done.stderr
        assert "a\\x1b[2j" in shown.lower()
        assert not {"\x1b", "\x9b"} & set(shown)
