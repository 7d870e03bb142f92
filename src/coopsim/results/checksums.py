"""Checksums for every byte of a Parquet file. Parquet's own leave out the footer and the pages' headers.

They lie between the last row group and the footer, where other readers do not look: a CRC-32 for each row
group, then their number, a CRC-32 of the rest of the file, and a mark. All are little-endian and of 32 bits.
"""

import os
import struct
import zlib
from typing import IO, Any

import pyarrow.parquet as pq

_MARK = b"coopsim1"
_SEAL = struct.Struct(f"<II{len(_MARK)}s")
_HEAD_BYTES = 4  # "PAR1"
_END = struct.Struct("<I4s")  # the footer's length, and "PAR1" again
_READ_SIZE = 2**20


def add_checksums(file: IO[bytes]) -> None:
    """The file is whole, and open for reading and writing."""
    start = _footer_start(file)
    footer = _read(file, start, _size(file))
    metadata = pq.read_metadata(file)
    spans = [_span(metadata, group, start) for group in range(metadata.num_row_groups)]
    sums = struct.pack(f"<{len(spans)}I", *(_crc(file, *span) for span in spans))
    rest = zlib.crc32(_read(file, 0, _HEAD_BYTES) + sums + footer)
    file.seek(start)
    file.write(sums + _SEAL.pack(len(spans), rest, _MARK) + footer)


class Checksums:
    """Making one checks all that is not in a row group. Damage raises ValueError."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        start = _footer_start(file)
        self.are_present = start >= _SEAL.size and _read(file, start - len(_MARK), start) == _MARK
        """Files of format 1 have none."""
        if not self.are_present:
            return
        count, rest, _ = _SEAL.unpack(_read(file, start - _SEAL.size, start))
        self._rows_end = start - _SEAL.size - 4 * count
        sums = _read(file, self._rows_end, start - _SEAL.size)
        if zlib.crc32(_read(file, 0, _HEAD_BYTES) + sums + _read(file, start, _size(file))) != rest:
            raise ValueError("its footer is damaged")
        self._sums = struct.unpack(f"<{count}I", sums)

    def check_group(self, footer: Any, group: int) -> None:
        if self.are_present and _crc(self._file, *_span(footer, group, self._rows_end)) != self._sums[group]:
            raise ValueError(f"its row group {group} is damaged")


def _span(footer: Any, group: int, rows_end: int) -> tuple[int, int]:
    """The bytes of a row group, up to the start of the next."""

    def start(number: int) -> int:
        if number == footer.num_row_groups:
            return rows_end
        column = footer.row_group(number).column(0)
        return column.dictionary_page_offset if column.has_dictionary_page else column.data_page_offset

    return start(group), start(group + 1)


def _footer_start(file: IO[bytes]) -> int:
    size = _size(file)
    length, _ = _END.unpack(_read(file, size - _END.size, size))
    return size - _END.size - length


def _size(file: IO[bytes]) -> int:
    return file.seek(0, os.SEEK_END)


def _read(file: IO[bytes], start: int, stop: int) -> bytes:
    if start < 0:
        raise ValueError("it is cut short, or its footer is damaged")
    file.seek(start)
    return file.read(stop - start)


def _crc(file: IO[bytes], start: int, stop: int) -> int:
    checksum = 0
    for place in range(start, stop, _READ_SIZE):
        checksum = zlib.crc32(_read(file, place, min(place + _READ_SIZE, stop)), checksum)
    return checksum
