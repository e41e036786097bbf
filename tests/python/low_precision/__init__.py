"""Narrow floats, powers of two, and arrays of any rank."""

import pytest

# No lane here looks at another, so one width of wave is enough.
on_each_backend = pytest.mark.parametrize("target", ["cpu", "cuda", "hip-wave64"], indirect=True)
