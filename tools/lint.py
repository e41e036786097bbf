"""Runs the formatters, linters and the type checker for `tools/dev lint` and `tools/dev format`."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

ROOT = Path(__file__).resolve().parent.parent
SHELL_SCRIPTS = [ROOT / "tools/dev", ROOT / "tools/installers.sh", ROOT / ".ci/run"]


def project_files() -> list[Path]:
    """Every file that git tracks or would track."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if name and (ROOT / name).is_file()]


def passes(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.call([*command, *map(str, files)], cwd=ROOT) == 0


class Precompiled:
    """The system's headers, which would take a third of the time if each file parsed them anew."""

    STANDARD = "algorithm chrono filesystem functional map memory ranges span string variant vector"

    def __init__(self, compiler: str, folder: Path) -> None:
        self.compiler, self.folder = compiler, folder
        self.made: dict[tuple[str, ...], Path] = {}
        self.lock = Lock()

    def flags_for(self, command: str) -> list[str]:
        words = shlex.split(command)
        if "-DFMT_SHARED" not in words:  # Few files lack it, and the runtime has no such header.
            return []
        names = [*self.STANDARD.split(), "fmt/format.h"]
        names += ["gmock/gmock.h"] * words[-1].endswith("_test.cpp")
        flags = [w for w in words if w.startswith(("-O", "-f", "-std", "-m", "-pthread"))]
        flags += ["-DFMT_SHARED", "-w", "-fpch-instantiate-templates"]
        flags += [w for w in words if w == "-DNDEBUG" or w.startswith("-DGTEST")]
        with self.lock:
            if (key := (*flags, *names)) not in self.made:
                source = self.folder / f"{len(self.made)}.hpp"
                source.write_text("".join(f"#include <{name}>\n" for name in names))
                self.made[key] = source.with_suffix(".pch")
                subprocess.check_call([self.compiler, *flags, source, "-o", self.made[key]])
            return ["-include-pch", str(self.made[key])]


class Tidy:
    """clang-tidy, which skips a file that has passed with the same flags, headers and checks."""

    def __init__(self, program: str, build: Path) -> None:
        self.program = program
        self.build = build
        # The build's precompiled headers are GCC's, which Clang cannot read.
        listed = (build / "compile_commands.json").read_text()
        listed = re.sub(r" -Winvalid-pch| -include \S*cmake_pch.hxx", "", listed)
        self.folder = build / "lint"
        self.folder.mkdir(exist_ok=True)
        (self.folder / "compile_commands.json").write_text(listed)
        entries = json.loads(listed)
        self.commands: dict[Path, str] = {Path(e["file"]): e["command"] for e in entries}
        self.entries = Counter(Path(e["file"]) for e in entries)
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.passed = cache / "jitform-lint"
        self.passed.mkdir(parents=True, exist_ok=True)
        self.headers = Precompiled(program.replace("clang-tidy", "clang++"), self.folder)
        self.version = subprocess.check_output([program, "--version"])

    def fingerprint(self, file: Path) -> str:
        words = shlex.split(self.commands[file])
        output = words.index("-o")
        del words[output : output + 2]
        rule = subprocess.check_output([*words, "-MM", "-MG"], cwd=self.build, text=True)
        included = [self.build / name for name in shlex.split(rule.replace("\\\n", " "))[1:]]
        folders = sorted({folder for path in included for folder in path.resolve().parents})
        digest = hashlib.sha256(self.version + " ".join(words).replace(str(ROOT), "").encode())
        for path in [*included, *(folder / ".clang-tidy" for folder in folders)]:
            if path.exists():
                digest.update(path.read_bytes())
        return digest.hexdigest()

    def check(self, file: Path) -> bool:
        mark = self.passed / self.fingerprint(file)
        if mark.exists():
            return True
        # The flags are GCC's, whose own library uses what Clang calls deprecated.
        quieted = ["unknown-warning-option", "deprecated-declarations"]
        flags = ["-p", str(self.folder), "--quiet", *(f"--extra-arg=-Wno-{w}" for w in quieted)]
        if self.entries[file] == 1:  # Or it is checked with the flags of each.
            flags += [f"--extra-arg={x}" for x in self.headers.flags_for(self.commands[file])]
        done = subprocess.run(
            [self.program, *flags, str(file)], capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            print(done.stdout or done.stderr, flush=True)
            return False
        mark.touch()
        return True

    def check_all(self, files: list[Path]) -> bool:
        jobs = int(os.environ.get("JITFORM_BUILD_JOBS") or os.cpu_count() or 1)
        with ThreadPoolExecutor(jobs) as pool:
            verdicts = list(pool.map(self.check, [f for f in files if f in self.commands]))
        return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--llvm", required=True)
    parser.add_argument("action", choices=["lint", "format"])
    parser.add_argument("files", nargs="*", type=Path)
    options = parser.parse_args()

    files = [file.resolve() for file in options.files] or project_files()
    cpp = [file for file in files if file.suffix in {".c", ".cpp", ".hpp", ".h"}]
    python = [file for file in files if file.suffix in {".py", ".pyi"}]
    clang_format = f"clang-format-{options.llvm}"
    if options.action == "format":
        results = {
            "clang-format": passes([clang_format, "-i"], cpp),
            "ruff": passes(["ruff", "check", "-q", "--select", "I", "--fix"], python)
            and passes(["ruff", "format", "-q"], python),
        }
    else:
        results = {
            "clang-format": passes([clang_format, "--dry-run", "--Werror"], cpp),
            "ruff format": passes(["ruff", "format", "-q", "--diff"], python),
            "ruff check": passes(["ruff", "check", "-q"], python),
            "mypy": not python or subprocess.call(["mypy"], cwd=ROOT) == 0,
            "shellcheck": passes(["shellcheck", "-x"], [f for f in files if f in SHELL_SCRIPTS]),
            "clang-tidy": Tidy(f"clang-tidy-{options.llvm}", options.build).check_all(
                [file for file in cpp if file.suffix != ".c"]
            ),
        }
    failed = [name for name, passed in results.items() if not passed]
    print(f"{options.action}: {', '.join(failed) + ' failed' if failed else 'ok'}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
