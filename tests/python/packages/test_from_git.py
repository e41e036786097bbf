"""Builds from a git URL. They use the settings of tools/dev, so that ccache has their objects."""

import shlex
import shutil
import subprocess

import pytest

from .outside import ROOT, Outside

pytestmark = pytest.mark.slow_route

SETTINGS = f"-C{ROOT / 'tools/settings.cmake'}"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A repository of the checkout as it stands, with what is not yet committed."""
    repository = Outside(tmp_path_factory.mktemp("repository"))
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository.folder / name)
    repository.run("git", "init", "--initial-branch=main")
    repository.run("git", "add", "--all")
    repository.run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "--message=All")
    return repository.folder.as_uri()


def test_fetch_content_serves_a_cpp_program(outside, url):
    clone = outside.folder / "jitform"
    outside.check_cpp_consumer(SETTINGS, f"-DJITFORM_URL={url}", f"-DCLONE={clone}")
    assert sorted(file.name for file in (clone / "build/bin").iterdir()) == [
        "jitform-compiler",
        "jitform-linker",
    ]
    assert not (clone / "build/tests").exists()


def test_pip_builds_and_installs(outside, url):
    settings = {"CMAKE_ARGS": shlex.quote(SETTINGS), "SKBUILD_BUILD_DIR": "build", "CXX": "c++"}
    outside.run(*outside.pip(), f"git+{url}", **settings)
    outside.check_command("venv/bin/jitform")


def test_pip_names_the_missing_build_dependencies(outside, url):
    hidden = "-DCMAKE_DISABLE_FIND_PACKAGE_RE2=ON -DCMAKE_DISABLE_FIND_PACKAGE_SLEEF=ON"
    done = outside.attempt(*outside.pip(), f"git+{url}", CMAKE_ARGS=hidden)
    assert done.returncode != 0
    assert "apt-get install libre2-dev libsleef-dev\n" in done.stderr
