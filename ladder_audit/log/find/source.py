"""`Source`: a folder, a file or a sheet, which is opened when it is first looked into."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ladder_audit.errors import unknown
from ladder_audit.log.find.periods import period_of
from ladder_audit.log.read.sheet import Sheet


@dataclass(eq=False)
class Source:
    """It has either one `sheet` or some `members`. A file of one sheet is that sheet, under the file's name."""

    name: str  # without any suffix
    label: str  # what messages call it
    read: "Callable[[], Sheet | list[Source]]"
    path: Path | None = None
    is_folder: bool = False  # or a zip archive, or a dict
    within: str | None = None  # the name of the file that holds it, which is blank for a folder
    _opened: "Sheet | list[Source] | None" = None

    @staticmethod
    def of_sheet(sheet: Sheet) -> "Source":
        return Source(sheet.name or "", sheet.file, lambda: sheet)

    @property
    def _content(self) -> "Sheet | list[Source]":
        if self._opened is None:
            self._opened = self.read()
            if isinstance(self._opened, Sheet):
                self._opened.title = self.name
                self._opened.period = " ".join(filter(period_of, (self.within or "", self.name))) or None
            for member in self.members:
                member.within = "" if self.is_folder else self.name
        return self._opened

    def holds(self, sheet: "Source") -> bool:
        """It opens nothing."""
        return self is sheet or (self._opened is not None and any(member.holds(sheet) for member in self.members))

    @property
    def sheet(self) -> Sheet | None:
        return self._content if isinstance(self._content, Sheet) else None

    @property
    def members(self) -> "list[Source]":
        return [] if isinstance(self._content, Sheet) else self._content

    @property
    def file_name(self) -> str:
        return self.path.name if self.path else self.name

    def cells(self) -> Sheet:
        """Its `sheet`, where it is known to have one."""
        assert self.sheet
        return self.sheet

    def sheet_named(self, name: str) -> "Source":
        sheets = {sheet.cells().name or "": sheet for sheet in self.members or [self]}
        for its, sheet in sheets.items():
            if its.casefold() == name.casefold():
                return sheet
        raise unknown(f"sheet in {self.label}:", name, filter(None, sheets))


def cells_by_name(sheets: Iterable[Source]) -> dict[str, Sheet]:
    return {sheet.name: sheet.cells() for sheet in sheets}
