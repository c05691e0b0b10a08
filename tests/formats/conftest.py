from pathlib import Path

import pytest


@pytest.fixture
def save(tmp_path):
    def write(content, name="a.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def samples():
    return Path(__file__).parent / "samples"
