"""Finding the table in a file as people save it: CSV, TSV or a workbook."""

import csv
import io
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse, islice, takewhile
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

import chardet
import orjson

from rumbo.errors import Invalid, did_you_mean
from rumbo.imports import workbook
from rumbo.imports.columns import IDENTIFIERS, field_named, name_columns

Record = tuple[int, list[str] | str]
"""A row's number, as a spreadsheet shows it, and its cells or why they could not be read."""

MAX_COLUMNS = 500
MAX_ROW_CHARACTERS = 1_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_BLOCK = 2**18
_WORKBOOK_SECONDS = 300


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[str]
    records: Iterator[Record]


def open_table(file: IO[bytes], stack: ExitStack, encoding: str | None, sheet: str | None) -> Table:
    is_workbook = file.read(4) in _WORKBOOK_SIGNATURES
    file.seek(0)
    records = _workbook(file, stack, sheet) if is_workbook else _delimited(file, encoding)
    head = list(islice(_filled(records), _HEADER_WITHIN))
    if not (found := _find_header(head)):
        raise Invalid.at("file", "The file has no rows.")
    _, number, header = found
    if any("@" in cell and "." in cell for cell in header):
        message = f"Row {number} holds an address, so the header seems to be missing."
        raise Invalid.at("file", f"{message} Add a first row with names such as email and name.")
    width = max(position for position, cell in enumerate(header, start=1) if cell.strip())
    if width > MAX_COLUMNS:
        raise Invalid.at("file", f"A file may have at most {MAX_COLUMNS} columns.")
    # Files that were pasted together repeat their header.
    below = (one for one in chain(head, _filled(records)) if one[0] > number and one[1] != header)
    return Table(name_columns(header[:width]), below)


def _filled(records: Iterator[Record]) -> Iterator[Record]:
    return (record for record in records if "".join(record[1]).strip())


def _find_header(head: Iterable[Record]) -> tuple[tuple[int, int], int, list[str]] | None:
    """The row that names the most fields, with its rank and number. Titles may lie above it."""
    best = None
    for number, cells in head:
        if isinstance(cells, list):
            fields = {field_named(cell[:200]) for cell in cells[:MAX_COLUMNS]} - {None}
            named = 0 if fields.isdisjoint(IDENTIFIERS) else len(fields)
            rank = (named, sum(bool(cell.strip()) for cell in cells))
            if rank[1] and (best is None or rank > best[0]):
                best = (rank, number, cells)
    return best


def _delimited(file: IO[bytes], encoding: str | None) -> Iterator[Record]:
    encoding = encoding or _encoding_of(file)
    file.seek(0)
    try:
        # What cannot be decoded is marked, and its row is refused.
        text = io.TextIOWrapper(file, encoding, errors="replace", newline="")
        start = text.read(_BLOCK)
    except (LookupError, UnicodeError):
        raise Invalid.at("encoding", f"The file cannot be read as '{encoding}'.") from None
    if "\0" in start[:100]:
        message = "This is not text or a workbook. If it is UTF-16, give the encoding utf-16-le."
        raise Invalid.at("file", message)
    rest = iter(partial(text.readline, MAX_ROW_CHARACTERS + 1), "")
    start = (start + next(rest, "")).lstrip("\ufeff")

    def rank(separator: str) -> tuple[int, int]:
        rows = _split(io.StringIO(start, newline=""), separator, lenient=True)
        found = _find_header(islice(_filled(rows), _HEADER_WITHIN))
        return found[0] if found else (0, 0)

    return _split(chain(io.StringIO(start, newline=""), rest), max(_SEPARATORS, key=rank))


def _encoding_of(file: IO[bytes]) -> str:
    """Judged by the first stretch that is more than ASCII, however far in that is."""
    sample = next(filterfalse(bytes.isascii, iter(partial(file.read, _BLOCK), b"")), b"")
    guess = chardet.detect(sample + b"\n", include_encodings=_ENCODINGS, max_bytes=_BLOCK)
    return guess["encoding"] or "utf-8"


def _split(lines: Iterable[str], separator: str, lenient: bool = False) -> Iterator[Record]:
    number = size = 0

    def measured() -> Iterator[str]:
        nonlocal size
        for line in lines:
            if (size := size + len(line)) > MAX_ROW_CHARACTERS:
                raise Invalid.at(
                    "file", f"Row {number} has over {MAX_ROW_CHARACTERS:,} characters."
                )
            yield line

    reader = csv.reader(measured(), delimiter=separator, skipinitialspace=True, strict=not lenient)
    while True:
        number, line, size = number + 1, reader.line_num, 0
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > line + 1 and not lenient:
                message = f"Row {number} opens a quote that is not closed, so later rows are lost."
                raise Invalid.at("file", message) from None
            too_long = "limit" in str(error)
            yield number, "A cell is too long." if too_long else "Its quotes do not pair up."


def _workbook(file: IO[bytes], stack: ExitStack, wanted: str | None) -> Iterator[Record]:
    lines = stack.enter_context(TemporaryFile())  # noqa: SIM115
    _convert(file, lines)
    starts = {}
    lines.seek(0)
    while line := lines.readline():
        if line.startswith(b'"'):
            starts[orjson.loads(line)] = lines.tell()

    def rows(name: str) -> Iterator[Record]:
        lines.seek(starts[name])
        own = takewhile(lambda line: line.startswith(b"["), lines)
        return enumerate(map(orjson.loads, own), start=1)

    def lists_people(name: str) -> bool:
        found = _find_header(islice(_filled(rows(name)), _HEADER_WITHIN))
        return bool(found and found[0][0])

    if wanted and wanted not in starts:
        raise Invalid.at("sheet", f"There is no such sheet.{did_you_mean(wanted, starts)}")
    names = [wanted] if wanted else list(filter(lists_people, starts)) or list(starts)
    if len(names) > 1:
        raise Invalid.at("sheet", f"Say which sheet to import: {', '.join(names)}.")
    return rows(names[0]) if names else iter(())


def _convert(file: IO[bytes], lines: IO[bytes]) -> None:
    too_large = "The workbook is too large to read. Save it as CSV."
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        command = [sys.executable, "-P", "-Wignore", workbook.__file__, copy.name]
        try:
            done = subprocess.run(
                command, stdout=lines, stderr=subprocess.PIPE, timeout=_WORKBOOK_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Invalid.at("file", too_large) from None
    if done.returncode == workbook.REFUSED:
        cause = done.stderr.decode(errors="replace").strip()
        raise Invalid.at("file", f"The workbook is damaged or has a password ({cause}).")
    if done.returncode:
        raise Invalid.at("file", too_large)
