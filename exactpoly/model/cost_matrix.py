"""Targets as CSV tables, labels across and reports down, as spreadsheets save them and people type them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from exactpoly.errors import InputError, located, shorten
from exactpoly.files import FilePath, read_text
from exactpoly.model.losses import DiscreteLoss, require_table_within_limits
from exactpoly.model.spreadsheet_numbers import NumberStyle, looks_like_number

# The comma is last because it is also a decimal mark.
_DELIMITERS = ";\t|,"
_CORNER_WORDS = r"report|action|decision|predict|cost|loss|label|class|true|actual|outcome|name|[\\/]"
_TOTALS = r"(grand )?totals?:?|sums?:?"


class _Line(NamedTuple):
    """Empty cells at the end are dropped. `is_apart` says that an empty row comes just before."""

    number: int
    cells: list[str]
    is_apart: bool


def read_cost_matrix(path: FilePath, labels: Sequence[str] | None = None) -> DiscreteLoss:
    """Read a target from a CSV file, whose first row names the labels and whose first column the reports.

    Parameters
    ----------
    labels
        The labels that the columns must have. The result has them in this order.

    Raises
    ------
    InputError
        If the file is malformed, or can be read in two ways.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "costs.csv")).write_text(";ill;well\\ntreat;0;0,5\\nwait;3;0\\n")
    ...     read_cost_matrix(path)["treat"]
    (Fraction(0, 1), Fraction(1, 2))
    """
    with located(str(path)):
        text, failures = read_text(path), []
        for delimiter in _DELIMITERS:
            lines: list[_Line] = []
            try:
                lines = _lines(text, delimiter)
                return _table(lines, delimiter, labels)
            except InputError as error:
                failures.append((sum(len(line.cells) > 1 for line in lines), delimiter in text, error))
        # The delimiter that splits the most lines is the one that was meant.
        raise max(failures, key=lambda failure: failure[:2])[2]


def _lines(text: str, delimiter: str) -> list[_Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines, is_apart = [], False
    try:
        for row in reader:
            cells = [
                " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split()) for cell in row
            ]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                lines.append(_Line(reader.line_num, cells, is_apart))
            is_apart = not cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return lines


def _table(lines: list[_Line], delimiter: str, labels: Sequence[str] | None) -> DiscreteLoss:
    header, body = _header_and_body(lines, labels)
    names = header.cells[1:]
    require_table_within_limits(len(names), len(body))
    style = NumberStyle([cell for line in body for cell in line.cells[1:]], delimiter)
    rows = []
    for line in body:
        with located(f"line {line.number}"):
            _require_full(line, names, delimiter)
            row = []
            for label, cell in zip(names, line.cells[1:], strict=True):
                with located(f"report '{shorten(line.cells[0])}', label '{shorten(label)}'"):
                    row.append(style.read(cell))
            rows.append(row)
    reports = [line.cells[0] for line in body]
    if len(rows) > 1 and re.fullmatch(_TOTALS, reports[-1], re.IGNORECASE):
        raise InputError(
            f"line {body[-1].number}: '{reports[-1]}' looks like a row of totals; delete or rename it"
        )
    loss = DiscreteLoss(rows, names, reports)
    if labels is None:
        return loss
    if set(labels) != set(names):
        hint = "; put the labels across and the reports down" if set(labels) == set(reports) else ""
        raise InputError(
            f"line {header.number}: the columns are {shorten(', '.join(names))}, "
            f"but the labels are {shorten(', '.join(labels))}{hint}"
        )
    columns = [names.index(label) for label in labels]
    return DiscreteLoss([[row[column] for column in columns] for row in rows], labels, reports)


def _header_and_body(lines: list[_Line], labels: Sequence[str] | None) -> tuple[_Line, list[_Line]]:
    """Titles above the table, notes set apart below it and empty columns are left out."""
    numeric = [line for line in lines if any(map(looks_like_number, line.cells[1:]))]
    if not numeric:
        raise InputError(
            "there is no table; expected a row of labels, then each report's name and its losses"
        )
    width = Counter(len(line.cells) for line in reversed(numeric)).most_common(1)[0][0]
    used = sorted(
        {column for line in lines if len(line.cells) >= width for column, c in enumerate(line.cells) if c}
    )
    if len(used) < 2:
        raise InputError(f"line {numeric[0].number}: expected a report's name and then its losses")

    def narrowed(line: _Line) -> _Line:
        cells = [cell for column, cell in enumerate(line.cells) if cell or column in used or column >= width]
        return line._replace(cells=cells)

    lines, width = list(map(narrowed, lines)), sum(column < width for column in used)
    start = _header_place(lines, width)
    # R leaves out the cell above the reports' names.
    before = lines[start - 1].cells if start else []
    if len(before) == width - 1 > 1 and all(before) and _could_be_losses(lines[start]):
        start -= 1
        lines[start] = lines[start]._replace(cells=["", *before])
    header, body = lines[start], [line for line in lines[start + 1 :] if not _is_comment(line)]
    ends = [place for place, line in enumerate(body) if line.is_apart and _are_notes(body[place:])]
    body = [line for line in body[: min(ends, default=len(body))] if line.cells != header.cells]
    _require_header(header, body, labels)
    return header, body


def _header_place(lines: Sequence[_Line], width: int) -> int:
    """The first full row; but if that could be losses, an incomplete row of labels just above it."""
    full = (place for place, line in enumerate(lines) if len(line.cells) >= width and all(line.cells[1:]))
    place = next(full, 0)
    above = lines[place - 1].cells if place else []
    return place - 1 if len(above) == width and _could_be_losses(lines[place]) else place


def _could_be_losses(line: _Line) -> bool:
    return bool(line.cells[0]) and all(map(looks_like_number, line.cells[1:]))


def _is_comment(line: _Line) -> bool:
    return line.cells[0].startswith(("#", "```")) and not any(map(looks_like_number, line.cells[1:]))


def _are_notes(lines: Sequence[_Line]) -> bool:
    return all(len(line.cells) == 1 and " " in line.cells[0] for line in lines)


def _require_header(header: _Line, body: Sequence[_Line], labels: Sequence[str] | None) -> None:
    corner, *names = header.cells
    for column, name in enumerate(header.cells[1:], start=1):
        cells = [line.cells[column] for line in body if column < len(line.cells)]
        if len(cells) > 1 and all(cells) and not any(map(looks_like_number, cells)):
            raise InputError(
                f"the column '{shorten(name)}' has no numbers; the reports' names go in the first column, "
                "and every other column holds losses"
            )
    if set(names) != set(labels or ()) and (looks_like_number(corner) or _lacks_names(header, body)):
        raise InputError(
            f"line {header.number}: the table seems to lack its row of labels or its column of reports; "
            "start it with an empty cell and the labels, and start each later row with the report's name"
        )
    if not all(names):
        raise InputError(f"line {header.number}: column {names.index('') + 2} has no label")
    if _could_be_losses(header) and set(names) != set(labels or ()):
        are_reports = set(names) <= {line.cells[0] for line in body} and len(set(names)) == len(names)
        if not (are_reports or re.search(_CORNER_WORDS, corner, re.IGNORECASE)):
            raise InputError(
                f"line {header.number}: '{shorten(', '.join(header.cells))}' could be the labels or a row of "
                "losses; the first row must name every label, after an empty cell, and the first column the reports"
            )
    if not body:
        raise InputError(f"line {header.number}: no reports follow the labels")


def _lacks_names(header: _Line, body: Sequence[_Line]) -> bool:
    """Whether the first column could as well be one more label's losses."""
    corner, *names = header.cells
    firsts = [line.cells[0] for line in body]
    if (
        not corner
        or re.search(_CORNER_WORDS, corner, re.IGNORECASE)
        or not all(map(looks_like_number, firsts))
    ):
        return False
    return bool(firsts) and not set(names) <= set(firsts)


def _require_full(line: _Line, labels: Sequence[str], delimiter: str) -> None:
    report, *cells = line.cells
    if not report:
        raise InputError("the first cell is empty; each row below the labels starts with a report's name")
    if len(cells) > len(labels):
        hint = "; with decimal commas, put the numbers in quotes or separate them by semicolons"
        raise InputError(
            f"report '{shorten(report)}' has {len(cells)} losses, but there are {len(labels)} labels"
            f"{hint if delimiter == ',' else ''}"
        )
    for place, label in enumerate(labels):
        if place >= len(cells) or not cells[place]:
            raise InputError(
                f"report '{shorten(report)}' has no loss for the label '{shorten(label)}'; write 0 if there is none"
            )
