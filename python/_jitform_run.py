"""`jitform-run`, the part of the command that reads and writes data files.

It stands outside the package, so that it acts before pyarrow is imported.
"""

import sys


class _WithoutOptionalLibraries:
    """pyarrow imports these wherever they are installed, which takes longer than most runs do."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in ("numpy", "pandas"):
            raise ModuleNotFoundError(name=name)


def main() -> int:
    sys.meta_path.insert(0, _WithoutOptionalLibraries())
    from jitform._cli.main import main

    return main()


if __name__ == "__main__":
    sys.exit(main())
