import pytest

import exactperc as ep


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text or bytes as a file: `read("1,2,a", drop_missing=True)`."""
    path = tmp_path_factory.mktemp("tables") / "table"

    def read_content(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ep.read_table(path, **options)

    return read_content
