import os
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from targets import gpu, target  # noqa: F401 - fixtures
from tiers import both_tiers, compile_mode  # noqa: F401 - fixtures

ROOT = Path(__file__).resolve().parents[2]

# Tests never touch the user's own cache.
if "JITFORM_CACHE_DIR" not in os.environ:
    _cache = tempfile.TemporaryDirectory(prefix="jitform-tests-")
    os.environ["JITFORM_CACHE_DIR"] = _cache.name


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared_dir():
    """Larger data and cases that are kept beside the checkout, not in it."""
    folder = Path(os.environ.get("JITFORM_SHARED_DIR") or ROOT.parent / "shared")
    if not folder.is_dir():
        pytest.skip(f"the shared test data is not at {folder}; JITFORM_SHARED_DIR can name it")
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs the built `jitform` in a process of its own, with a cache that starts empty."""

    def start(*words, env=None, **options):
        return subprocess.run(
            ["jitform", *map(str, words)],
            env=os.environ | {"JITFORM_CACHE_DIR": str(tmp_path / "cache")} | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
            **options,
        )

    return start


@pytest.fixture
def run(tmp_path, capfd, monkeypatch):
    """Runs `jitform run` in this process and in a fresh folder, as `command` would report it."""
    from jitform._cli import main

    monkeypatch.chdir(tmp_path)

    def start(*words):
        try:
            status = main.run([str(word) for word in words])
        except SystemExit as ending:
            status = ending.code
        out, err = capfd.readouterr()
        return SimpleNamespace(returncode=status, stdout=out, stderr=err)

    return start
