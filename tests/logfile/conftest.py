import json

import pytest

from bot.errors import ModgateError
from bot.logfile import read_log


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as they are, and anything else as JSON; then read it as a log."""

    def read(content, name="log", **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(path, **options)

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, **options):
        with pytest.raises(ModgateError) as caught:
            read(content, **options)
        assert str(caught.value).isprintable()
        return str(caught.value)

    return refusal
