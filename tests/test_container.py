"""Each stored format counts its own versions."""

import pytest

from tiptap_actors import SnapshotError
from tiptap_actors._container import STATE, seal, unseal


def test_each_version_is_read_with_its_own_header():
    assert unseal(STATE, seal(STATE, 1, 7, b"old"), int, str) == (1, 7, b"old")
    assert unseal(STATE, seal(STATE, 2, "7", b"new"), int, str) == (2, "7", b"new")
    with pytest.raises(SnapshotError, match="damaged header"):
        unseal(STATE, seal(STATE, 1, "7"), int, str)


@pytest.mark.parametrize("version", [0, 3])
def test_a_version_that_the_format_never_had_is_refused(version):
    with pytest.raises(SnapshotError, match=f"version {version}, .* reads versions 1 to 2"):
        unseal(STATE, seal(STATE, version, 7), int, str)
