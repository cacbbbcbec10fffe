import pytest

from clfeval.io.files import open_file, stream


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """The values of columns, given as name=role."""

    def load(path, sheet=None, **roles):
        columns = open_file(path, sheet=sheet).load(list(roles.items()))
        return [column.values.to_list() for column in columns]

    return load


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(stream, "BLOCK_BYTES", 256)
