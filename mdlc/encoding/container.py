"""The file around a message's bit strings: a header before them and a checksum after."""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from mdlc.encoding.arithmetic import EMPTY_STRING, BitString
from mdlc.encoding.errors import DamageError
from mdlc.encoding.protocol import CorpusSize
from mdlc.model.diagnostic import MdlError, Span

MAGIC = b"\x89MDL\r\n\x1a\n"
VERSION = 2

_PREFIX = struct.Struct(">8sH")
_FIELDS = {1: struct.Struct(">IIQQQQ"), 2: struct.Struct(">II9Q")}
"""By format: the sizes of the header text, the HMM and the corpus, then each string's length."""
_CHECKSUM = struct.Struct(">I")


class Strings(NamedTuple):
    lexicon: BitString
    phonology: BitString
    data: BitString
    tags: BitString = EMPTY_STRING
    """Counted with the lexicon."""
    order: BitString = EMPTY_STRING
    """The order of the tokens, if `data` has none. Not counted."""
    labels: BitString = EMPTY_STRING
    """The names of rules, and glosses. Not counted."""
    syllables: BitString = EMPTY_STRING
    """Counted with the phonology."""


class Container(NamedTuple):
    header: str
    """A grammar with an empty lexicon and phonology: the table, schemata and settings."""
    state_count: int
    corpus_size: CorpusSize
    strings: Strings
    version: int = VERSION


def write_container(container: Container) -> bytes:
    text = container.header.encode()
    lengths = (string.length for string in container.strings)
    fields = _FIELDS[VERSION].pack(
        len(text), container.state_count, *container.corpus_size, *lengths
    )
    strings = (string.data for string in container.strings)
    body = b"".join([_PREFIX.pack(MAGIC, VERSION), fields, text, *strings])
    return body + _CHECKSUM.pack(zlib.crc32(body))


def read_container(data: bytes, name: str) -> Container:
    """Read a message of any format. Format 1 has no word count, so that is 0, and three strings."""
    if not data.startswith(MAGIC):
        raise MdlError(
            "this file is not an mdlc message, or its beginning is damaged",
            Span(name),
            "`decode` reads the files that `mdlc encode` writes",
        )
    body, checksum = data[: -_CHECKSUM.size], data[-_CHECKSUM.size :]
    if len(body) < _PREFIX.size or checksum != _CHECKSUM.pack(zlib.crc32(body)):
        raise DamageError("its checksum does not match")
    _, version = _PREFIX.unpack_from(body)
    if version not in _FIELDS:
        raise MdlError(
            f"this message has format {version}, and this mdlc reads formats 1 to {VERSION}",
            Span(name),
            "upgrade mdlc to decode it",
        )
    text_start = _PREFIX.size + _FIELDS[version].size
    if len(body) < text_start:
        raise DamageError("its header is truncated")
    text_size, state_count, *fields = _FIELDS[version].unpack_from(body, _PREFIX.size)
    word_count, token_count, *lengths = [0, *fields] if version == 1 else fields
    strings = _split_strings(body, text_start + text_size, lengths)
    try:
        text = body[text_start : text_start + text_size].decode()
    except UnicodeDecodeError:
        raise DamageError("its header is not UTF-8 text") from None
    return Container(text, state_count, CorpusSize(word_count, token_count), strings, version)


def _split_strings(body: bytes, offset: int, lengths: Sequence[int]) -> Strings:
    strings = []
    for length in lengths:
        start, offset = offset, offset + (length + 7) // 8
        strings.append(BitString(body[start:offset], length))
    if offset != len(body):
        raise DamageError("its size is not the one that its header gives")
    return Strings(*strings)
