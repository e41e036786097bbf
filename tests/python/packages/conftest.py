import pytest

pytest.register_assert_rewrite("packages.outside")

from .outside import Outside  # noqa: E402


@pytest.fixture
def outside(tmp_path):
    return Outside(tmp_path)
