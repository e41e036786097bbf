import doctest
import re

import jitform as jf


def test_the_examples_of_the_manual_hold(root):
    examples = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.S)
    assert examples
    exec("\n".join(examples), {})


def test_the_example_of_the_package_holds():
    result = doctest.testmod(jf)
    assert result.attempted > 0
    assert result.failed == 0
