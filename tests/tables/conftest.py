import pytest

from lmteach.tables.read import read_table


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file's content."""

    def read_content(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read_content
