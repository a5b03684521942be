"""Prints a workbook's rows as lines of JSON.

It runs as a process of its own, since a small file can describe a sheet that fills any memory.
"""

import json
import resource
import sys
from contextlib import suppress
from datetime import date, datetime, time
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

MAX_MEMORY_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 1_000_000_000
REFUSED = 3

# Spreadsheets keep 15 digits. A longer number is left as a power of ten, to be seen as damaged.
_EXACT_BELOW = 10**15


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int | float):
        return str(int(cell)) if abs(cell) < _EXACT_BELOW and cell % 1 == 0 else f"{cell:.15G}"
    if isinstance(cell, datetime):
        return cell.isoformat() if cell.time() != time() else cell.date().isoformat()
    if isinstance(cell, date | time):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)


def _print_sheets(path: str) -> None:
    """A sheet's name, then its rows from the first, for each sheet that is visible."""
    with open(path, "rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.height:
                print(json.dumps(about.name))
                for row in sheet.iter_rows(preserve_errors=True):
                    print(json.dumps([cell if type(cell) is str else _text(cell) for cell in row]))


if __name__ == "__main__":
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with suppress(BadZipFile), ZipFile(sys.argv[1]) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            sys.exit("It is too large.")
    try:
        _print_sheets(sys.argv[1])
    except CalamineError as error:
        print(error, file=sys.stderr)
        sys.exit(1 if "Cell limit" in str(error) else REFUSED)
