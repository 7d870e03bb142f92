import pytest

from coopsim.populations import NetworkFile


@pytest.fixture
def read(tmp_path):
    def read(content, name="network.txt", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return NetworkFile(tmp_path / name, **settings)

    return read
