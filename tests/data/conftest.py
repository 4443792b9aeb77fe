import pytest

from workbook_builder.data.options import DataOptions
from workbook_builder.data.reading import read_data


@pytest.fixture
def read(tmp_path):
    """Read a path, or text in which " / " separates the rows."""

    def read(content, **options):
        path = content
        if isinstance(content, str):
            content = content.replace(" / ", "\n").encode()
        if isinstance(content, bytes):
            path = tmp_path / "data.csv"
            path.write_bytes(content)
        return read_data(path, DataOptions(**options))

    return read


@pytest.fixture
def exits(read):
    """The only group's losses from t = 1, and its active customers from t = 0."""

    def exits(content, **options):
        (group,) = read(content, **options).groups
        return group.table.lost.tolist(), group.active.tolist()

    return exits
