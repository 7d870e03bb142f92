"""Network files, one family of formats a module."""

import gzip
import io
import re
import zipfile
from pathlib import Path

from coopsim.errors import ExperimentError
from coopsim.populations.keys import Format, Keys
from coopsim.populations.reading.libraries import (
    read_gexf,
    read_gml,
    read_graphml,
    read_matrix_market,
    reading_as,
)
from coopsim.populations.reading.pajek import read_pajek
from coopsim.populations.reading.tables import read_table
from coopsim.populations.reading.workbook import read_workbook
from coopsim.populations.records import Records
from coopsim.populations.stored import read_npz

MOST_BYTES = 2**31

_SIGNATURES: dict[Format, bytes] = {
    "npz": rb"\APK\x03\x04.{26}labels\.npy",
    "xlsx": rb"\APK\x03\x04.*(\[Content_Types\]\.xml|docProps/|xl/)",
    "graphml": rb"<graphml\b",
    "gexf": rb"<gexf\b",
    "matrix_market": rb"^%+ ?MatrixMarket",
    "pajek": rb"^[ \t]*\*vertices\b",
    "gml": rb'^[ \t]*(\w+ +("[^"\n]*"|[\d.]+) +)*graph\s*\[',
    "adjacency_list": rb"\A#[^\n]*\n+# GMT ",  # as networkx.write_adjlist starts
}
_SUFFIXES: dict[str, Format] = {
    ".npz": "npz",
    ".graphml": "graphml",
    ".xlsx": "xlsx",
    ".mtx": "matrix_market",
    ".gml": "gml",
    ".adjlist": "adjacency_list",
}
# Nothing in the content of these tells them from a list of edges.
_FOREIGN_SUFFIXES = {".lgl": "an LGL file", ".metis": "a METIS file", ".tgf": "in Trivial Graph Format"}
_FOREIGN = {
    rb"\A(PK\x03\x04|BZh\d1AY|\xfd7zXZ|.{257}ustar)": "an archive; unpack it, or save a CSV or an .xlsx",
    rb"\A\xd0\xcf\x11\xe0": "an old or locked Excel workbook; save it as .xlsx with no password",
    rb"\x00": "not UTF-8 text; save it as UTF-8",
    rb"\A\s*<(\?xml|!doctype|html)": "XML or a web page, but neither GraphML nor GEXF",
    rb'\A\s*(\{\s*"|\[\s*[\[{"])': "JSON; load it with networkx, or save it as GraphML",
    rb"\A\s*(strict\s+)?(di)?graph\b[^\n]*\{": "a Graphviz file; save it as GraphML",
    rb"\A\s*dl[\s,]+(n[rcm]?\s*=?\s*\d|format\b)": "a UCINET file; save it for Pajek",
    rb"\A\s*(nodedef>|\*(node|tie) data)": "a GDF or VNA file; save it as GEXF or GraphML",
    rb"\A\d+ [a-z][^#]*\n#\s+\d+ \d+\s": "in Trivial Graph Format; save it as GraphML",
    rb"(\A|\n)p +(edge|col|sp) +\d+ +\d+\s": "a DIMACS file; keep only the two ends of each edge",
    rb"\Aversion https://git-lfs": "only a Git LFS pointer; download the file itself",
}


def read(path: Path, keys: Keys) -> Records:
    data = _unpacked(path)
    head = data[:100_000].removeprefix(b"\xef\xbb\xbf")
    format = keys.format or _told_format(head, Path(path.name.lower().removesuffix(".gz")).suffix)
    if format in ("npz", "graphml", "gexf", "gml", "pajek", "matrix_market"):
        keys.refuse_ends(f"a {format} file")
    if format == "npz":
        with reading_as("a saved network"):
            return read_npz(data)
    if format == "xlsx" or (head.startswith(b"PK") and _told_format(head, "") == "xlsx"):
        with reading_as("an Excel workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked(sum(member.file_size for member in archive.infolist()))
        return read_workbook(data, keys)
    if format in ("graphml", "gexf"):
        return read_graphml(data) if format == "graphml" else read_gexf(data)
    for pattern, what in _FOREIGN.items():
        if re.search(pattern, head, re.IGNORECASE | re.DOTALL):
            raise ExperimentError(f"it is {what}")
    # Escapes keep different labels different, so another encoding cannot change the network.
    text = data.decode("utf-8-sig", "backslashreplace").replace("\r\n", "\n").replace("\r", "\n")
    if format == "gml":
        records = read_gml(text)
    else:
        readers = {"pajek": read_pajek, "matrix_market": read_matrix_market}
        records = readers.get(format or "", read_table)(text, keys.model_copy(update={"format": format}))
    if text.count("\\x") > data.count(b"\\x"):
        records.notes.append("the file is not UTF-8: other bytes in labels are written like \\xe9")
    return records


def _unpacked(path: Path) -> bytes:
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        with reading_as("gzip"), gzip.open(path) as file:
            data = file.read(MOST_BYTES + 1)
        _check_unpacked(len(data))
    return data


def _check_unpacked(size: int) -> None:
    if size > MOST_BYTES:
        raise ExperimentError(f"it unpacks to more than the limit of {MOST_BYTES:,} bytes")


def _told_format(head: bytes, suffix: str) -> Format | None:
    """None for a table, whose layout its reader works out."""
    for format, signature in _SIGNATURES.items():
        if re.search(signature, head.replace(b"\r", b"\n"), re.IGNORECASE | re.MULTILINE | re.DOTALL):
            return format
    if suffix in _FOREIGN_SUFFIXES:
        raise ExperimentError(f"it is {_FOREIGN_SUFFIXES[suffix]}; save it as GraphML or as a list of edges")
    return _SUFFIXES.get(suffix)
