# cython: boundscheck=False, wraparound=False
"""Write tokens as MessagePack, always in its shortest forms, so equal tokens give equal bytes.

`pack` hands a finished token, or a list of them, to msgspec. `Packer` gives the same bytes, but
takes one token at a time and writes the commonest sorts itself.
"""

from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from tiptap_actors import _arrays
from tiptap_actors.rollback.objects.capture.nodes import LONG_INT, LOOSE_TEXT

# The first byte of each MessagePack form that `Packer` writes. An integer below 128 is its own
# first byte, and an array of fewer than 16 elements adds its length to _FIXARRAY.
_FIXARRAY = 0x90
_NIL = 0xC0
_FALSE = 0xC2
_TRUE = 0xC3
_FLOAT_64 = 0xCB
_UINT_8 = 0xCC
_UINT_16 = 0xCD
_UINT_32 = 0xCE
_UINT_64 = 0xCF
_FIXEXT_4 = 0xD6
_ARRAY_16 = 0xDC
_ARRAY_32 = 0xDD

_SPARE_BYTES = 4096
_encode = msgspec.msgpack.Encoder().encode


def pack(tokens: Any) -> bytes:
    """Return the MessagePack for a token, or for lists and tuples of tokens to any depth."""
    try:
        return _encode(tokens)
    except (OverflowError, UnicodeEncodeError):
        return _encode(_with_extensions(tokens))


def _with_extensions(token: Any) -> Any:
    """Return a copy with an extension for each integer or text that MessagePack cannot hold."""
    if type(token) is int and not -(1 << 63) <= token < 1 << 64:
        size = token.bit_length() // 8 + 1
        return Ext(LONG_INT, token.to_bytes(size, "little", signed=True))
    if type(token) is str and token != token.encode(errors="ignore").decode():
        return Ext(LOOSE_TEXT, token.encode(errors="surrogatepass"))
    if type(token) in (list, tuple):
        return [_with_extensions(element) for element in token]
    return token


def array_header(length: int) -> bytes:
    """Return the bytes that go before the elements of an array of this length."""
    if length < 16:
        return bytes([_FIXARRAY + length])
    if length < 1 << 16:
        return bytes([_ARRAY_16]) + length.to_bytes(2, "big")
    return bytes([_ARRAY_32]) + length.to_bytes(4, "big")


class Packer:
    """Writes the tokens of one array straight into a buffer. `count` is how many it holds.

    The simpler way is to collect the tokens in a list and `pack` that. In the compiled build, that
    makes a checksum markedly slower, because every token must then be a Python object.
    """

    def __init__(self, capacity: int = 64) -> None:
        self.count = 0
        self._size = 0
        self._use_buffer(np.empty(capacity, np.uint8))
        self._packed_before: dict[str | int, bytes] = {}

    def put(self, token: Any) -> None:
        """Append any token that `pack` takes."""
        self.count += 1
        if type(token) is tuple and len(token) < 16:
            self._write_number(_FIXARRAY + len(token), 0, 0)
            for element in token:
                self._write_value(element)
        else:
            self._write_value(token)

    def put_unsigned(self, number: int) -> None:
        """Append a number that is not negative. Unlike `put`, this takes a C integer."""
        self.count += 1
        self._write_unsigned(number)

    def put_link(self, extension: int, number: int) -> None:
        """Append a link: an extension whose data is an entry's number, as a little-endian u32."""
        self.count += 1
        start = self._reserve(6)  # the first byte, the extension's code, and the u32
        cells = self._cells
        cells[start] = _FIXEXT_4
        cells[start + 1] = extension
        for i in range(4):
            cells[start + 2 + i] = (number >> 8 * i) & 255

    def put_packed(self, data: bytes, count: int) -> None:
        """Append `count` tokens that are MessagePack already."""
        self.count += count
        start = self._reserve(len(data))
        _arrays.store_bytes(self._cells, start, data)

    def size(self) -> int:
        """Return how many bytes have been written."""
        return self._size

    def take(self) -> bytes:
        """Return all that has been written, with no array header, and empty the packer."""
        data: bytes = self._buffer[: self._size].tobytes()
        self.count = 0
        self._size = 0
        return data

    def array(self) -> bytes:
        """Return all that has been written, as one MessagePack array."""
        return b"".join([array_header(self.count), self._buffer[: self._size].data])

    def _write_value(self, token: Any) -> None:
        """Write a token without counting it, since it may be an element of a tuple."""
        number = _arrays.as_c_integer(token)  # negative unless it is an int from 0 to 2^63 - 1
        if number >= 0:
            self._write_unsigned(number)
        elif type(token) is float:
            self._write_number(_FLOAT_64, 0, 0)
            start = self._reserve(8)
            _arrays.store_float(self._cells, start, token)
        elif token is None:
            self._write_number(_NIL, 0, 0)
        elif type(token) is bool:
            self._write_number(_TRUE if token else _FALSE, 0, 0)
        elif type(token) is str or type(token) is int:
            data = self._packed_before.get(token)
            if data is None:
                data = pack(token)
                self._packed_before[token] = data
            self.put_packed(data, 0)
        else:
            self.put_packed(pack(token), 0)

    def _write_unsigned(self, number: int) -> None:
        """Write a number that is not negative, in the shortest form that holds it."""
        if number < 128:
            self._write_number(number, 0, 0)
        elif number < 256:
            self._write_number(_UINT_8, number, 1)
        elif number < 65536:
            self._write_number(_UINT_16, number, 2)
        elif number >> 32 == 0:
            self._write_number(_UINT_32, number, 4)
        else:
            self._write_number(_UINT_64, number, 8)

    def _write_number(self, first_byte: int, number: int, width: int) -> None:
        """Write one byte, and then a big-endian number of `width` bytes. The width may be 0."""
        start = self._reserve(1 + width)
        cells = self._cells
        cells[start] = first_byte
        for i in range(width):
            cells[start + width - i] = (number >> 8 * i) & 255

    def _reserve(self, size: int) -> int:
        """Claim the next `size` bytes and return their offset. This may replace `_cells`."""
        if self._size + size >= self._capacity:
            self._grow(size)
        start = self._size
        self._size += size
        return start

    def _grow(self, size: int) -> None:
        buffer = np.empty(2 * (self._size + size) + _SPARE_BYTES, np.uint8)
        buffer[: self._size] = self._buffer[: self._size]
        self._use_buffer(buffer)

    def _use_buffer(self, buffer: Any) -> None:
        self._buffer = buffer
        self._cells = _arrays.u8s(buffer)  # when compiled, a C pointer to the buffer's bytes
        self._capacity = len(buffer)
