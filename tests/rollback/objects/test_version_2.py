"""A save of version 2 keeps the values that today's rules would not have stored."""

import msgspec

from tiptap_actors.rollback import Objects, State
from tiptap_actors.rollback.parts import records


class Camera:
    def __init__(self, offset):
        self.offset = offset


def as_version_2(data):
    """Return a snapshot without the fields and the keys of the index that version 2 lacks."""
    parts = records.read(data)
    fields = parts[records.OBJECTS].fields
    del fields[records.MARKS], fields[records.ORIGINS]
    index = msgspec.msgpack.decode(fields["index"].tobytes())
    old_index = {key: index[key] for key in ("roots", "shapes", "names")}
    fields["index"] = records.as_field(msgspec.msgpack.encode(old_index))
    return records.write(parts)


def test_an_attribute_that_a_dotted_name_skips_today_is_restored():
    # Release 0.2 ignored a dotted name in `skip`, so it saved as if there were none.
    data = as_version_2(State(cameras=[Camera(offset=7)]).snapshot())
    cameras = []
    State(cameras=Objects(cameras, skip=["Camera.offset"])).restore(data)
    assert cameras[0].offset == 7
