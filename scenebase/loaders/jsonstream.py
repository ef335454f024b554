"""JSON files of any size, a record at a time."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, TypeVar

import msgspec

from scenebase.loaders.files import InputFile
from scenebase.schema import InputError

T = TypeVar("T")

MAX_RECORD = 256 << 20
_CHUNK = 1 << 20
_NOT_SPACE = re.compile(rb"[^ \t\r\n]")
_COMPLAINT = re.compile(r"JSON is malformed: (.*) \(byte (\d+)\)")
_skip_value = msgspec.json.Decoder(msgspec.Raw).decode


class JsonStream:
    """A cursor that steps into arrays and objects, and hands out their values undecoded."""

    def __init__(self, file: InputFile, stream: IO[bytes]) -> None:
        self._file = file
        self._stream = stream
        self._buffer = stream.read(_CHUNK).removeprefix(codecs.BOM_UTF8)
        self._at = 0
        self.place = ""
        """The record under the cursor, in words."""

    def peek(self) -> bytes:
        """The next character that is not white space; empty at the end of the file."""
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._fill():
                return b""
        self._at = found.start()
        return found[0]

    def value(self) -> bytes:
        self.peek()
        # msgspec scans a value far faster than Python could, and says where it ended when it
        # complains of what follows.
        while True:
            try:
                _skip_value(memoryview(self._buffer)[self._at :])
            except RecursionError as error:
                raise self._malformed("values are nested too deeply") from error
            except msgspec.DecodeError as error:
                complaint = _COMPLAINT.fullmatch(str(error))
                end = self._at + int(complaint[2]) if complaint else len(self._buffer)
                if complaint and complaint[1] == "trailing characters":
                    return self._take(end - 1)
                if complaint and end < len(self._buffer):
                    near = self._buffer[max(end - 20, 0) : end + 20].decode(errors="replace")
                    raise self._malformed(f"{complaint[1]} in {near!r}") from error
                if not self._fill():
                    raise self._cut_short() from error
            else:
                if not self._fill():
                    return self._take(len(self._buffer))

    def elements(self, noun: str = "record") -> Iterator[bytes]:
        for number in self._entries(b"[", b"]"):
            self.place = f"{noun} {number}"
            yield self.value()

    def keys(self) -> Iterator[str]:
        """The keys of an object. The caller takes each one's value before the next key."""
        for _ in self._entries(b"{", b"}"):
            if self.peek() != b'"':
                raise self._unexpected("a key")
            try:
                key: str = msgspec.json.decode(self.value())
            except ValueError as error:
                raise self._malformed("a key is not UTF-8") from error
            self.place = f"key {key[:80]!r}"
            self._expect(b":")
            yield key

    def finish(self) -> None:
        if self.peek():
            raise self._malformed("something follows the closing bracket")

    def _entries(self, opening: bytes, closing: bytes) -> Iterator[int]:
        self._expect(opening)
        number = 0
        while self.peek() != closing:
            if number:
                self._expect(b",")
            number += 1
            yield number
        self._at += 1

    def _expect(self, mark: bytes) -> None:
        if self.peek() != mark:
            raise self._unexpected(repr(mark.decode()))
        self._at += 1

    def _take(self, end: int) -> bytes:
        value, self._at = self._buffer[self._at : end], end
        return value

    def _fill(self) -> bool:
        rest = self._buffer[self._at :]
        if len(rest) >= MAX_RECORD:
            problem = f"the record is larger than {MAX_RECORD >> 20} MB"
            raise InputError(self._file, self.place, problem, "Split it.")
        more = self._stream.read(max(_CHUNK, len(rest)))
        self._buffer, self._at = rest + more, 0
        return bool(more)

    def _unexpected(self, wanted: str) -> InputError:
        return self._malformed(f"{wanted} was expected") if self.peek() else self._cut_short()

    def _malformed(self, why: str) -> InputError:
        problem = f"the JSON is malformed: {why}"
        return InputError(self._file, self.place, problem, "Correct it, or download it again.")

    def _cut_short(self) -> InputError:
        return InputError(self._file, self.place, "the file is cut short", "Download it again.")


@contextmanager
def json_stream(file: InputFile) -> Iterator[JsonStream]:
    with file.open() as source:
        stream = JsonStream(file, source)
        yield stream
        stream.finish()


def json_records(file: InputFile) -> Iterator[tuple[str, bytes | str]]:
    """The place and text of each record of a JSON array, of JSON Lines, or of a lone object."""
    with file.open() as source:
        stream = JsonStream(file, source)
        if stream.peek() == b"[":
            for value in stream.elements():
                yield stream.place, value
            stream.finish()
            return
    lines = ((number, line) for number, line in enumerate(file.lines(), 1) if not line.isspace())
    first = list(islice(lines, 2))
    if len(first) == 2 and not first[0][1].rstrip().endswith("}") and first[1][1][0] != "{":
        yield from _indented_records(file)
        return
    for number, line in chain(first, lines):
        yield f"line {number}", line


def _indented_records(file: InputFile) -> Iterator[tuple[str, bytes]]:
    with json_stream(file) as stream:
        number = 0
        while stream.peek():
            number += 1
            stream.place = f"record {number}"
            yield stream.place, stream.value()


def json_members(file: InputFile) -> Iterator[tuple[str, str, bytes]]:
    """The place, key and value of each member of one large object."""
    with json_stream(file) as stream:
        for key in stream.keys():  # noqa: SIM118 (not a dict)
            yield stream.place, key, stream.value()


def json_whole(file: InputFile) -> bytes:
    with json_stream(file) as stream:
        return stream.value()


def whole_number_decoder(kind: type[T], strict: bool = True) -> Callable[[bytes | str], T]:
    """Decodes a record, also one from a data frame or spreadsheet that has `1.0` for `1`."""
    decode = msgspec.json.Decoder(kind, strict=strict).decode
    untyped = msgspec.json.Decoder(float_hook=_whole_if_possible).decode

    def decoded(raw: bytes | str) -> T:
        try:
            return decode(raw)
        except msgspec.ValidationError as error:
            if "got `float`" not in str(error):
                raise
            return msgspec.convert(untyped(raw), kind, strict=strict)

    return decoded


def _whole_if_possible(digits: str) -> int | float:
    number = float(digits)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
