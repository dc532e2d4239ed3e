"""Bytes to text and back, so that a file keeps its encoding."""

import stat
from dataclasses import dataclass
from pathlib import Path

from garden_core.errors import Unreadable

LARGEST_FILE = 50_000_000
_BOM = "\ufeff"
# Codecs that would hide the byte order mark, and with it the byte order.
_MARK_KEEPERS = {"ascii": "utf-8", "UTF-8-SIG": "utf-8", "UTF-16": "utf-16-{}", "UTF-32": "utf-32-{}"}


@dataclass(frozen=True)
class Decoded:
    text: str = ""
    codec: str = "utf-8"
    mark: str = ""

    def encode(self, text: str) -> bytes:
        """Other text, as this file would hold it."""
        return (self.mark + text).encode(self.codec)


def decode(data: bytes) -> Decoded:
    # Nothing to guess: only UTF-16, UTF-32 and ISO-2022 look like ASCII, and they need these two bytes.
    if data.isascii() and b"\0" not in data and b"\x1b" not in data:
        return Decoded(data.decode())
    import chardet

    # chardet calls text with many escape codes binary; decoding decides.
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    name = found["encoding"] or "utf-8"
    codec = _MARK_KEEPERS.get(name, name).format("le" if data[:1] == b"\xff" else "be")
    try:
        text = data.decode(codec)
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise Unreadable("it is binary or damaged, not text")
    return Decoded(text.removeprefix(_BOM), codec, _BOM if text.startswith(_BOM) else "")


def read_whole(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not an ordinary file")
        if status.st_size > LARGEST_FILE:
            raise Unreadable(f"it is larger than {LARGEST_FILE // 1_000_000} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode(read_whole(path)).text
