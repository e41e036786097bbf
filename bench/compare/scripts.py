"""Parts that are scripts in bench/, and run in a process of their own."""

import os
import subprocess
import sys

from compare import ROOT
from compare.options import Options
from compare.report import Goal, Table


def tables(script: str, title: str, options: Options) -> list[Table]:
    """The script takes `--rounds`, and prints a Markdown table. Its other lines become notes."""
    # A direct call may rely on the cache in memory, which the other parts turn off.
    usual = {name: x for name, x in os.environ.items() if name != "JITFORM_CACHE_MAX_MEMORY"}
    command = [sys.executable, str(ROOT / "bench" / script), f"--rounds={options.rounds}"]
    lines = subprocess.check_output(command, env=usual, text=True).splitlines()
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")
    )
    header, *rows = (
        [Goal(cell) if name == "required" else cell for name, cell in zip(header, row, strict=True)]
        for row in (header, *rows)
    )
    return [Table(title, header, rows, [line for line in lines if line and line[0] != "|"])]
