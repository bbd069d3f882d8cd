"""The log that a load into a store returns: all that the store then holds, read only once it is used."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ladder_audit import errors
from ladder_audit.log.loader import Loader
from ladder_audit.log.log import Log

AT_ONCE = 500_000  # rows, up to which a store is read straight away
_READ_LATER = ("_tables", "names", "source_cells")


class _UnreadLog(Log):
    def __getattr__(self, name: str) -> Any:
        """Python calls this only for what the log lacks."""
        if name not in _READ_LATER:
            raise AttributeError(name)
        path, then = vars(self)["_store"]
        if path.exists() and _version(path) != then:
            errors.warn([f"{path} has changed since this log was returned, and the log holds what is there now"])
        whole = vars(_read(path))
        vars(self).update({field: whole[field] for field in (*_READ_LATER, "rejected")})
        return whole[name]


def whole_store(path: Path, loaded: Log, rows: int) -> Log:
    """`loaded` is the part that a load worked on. Its warnings and its origin stay, but rulings go to the store."""
    loaded = replace(loaded, origin=replace(loaded.origin, source=path.absolute()))
    if rows == sum(loaded.table(name).height for name in loaded.tables):
        return loaded
    if rows <= AT_ONCE:
        return replace(_read(path), warnings=loaded.warnings, folder=loaded.folder, origin=loaded.origin)
    log = object.__new__(_UnreadLog)
    vars(log).update({name: value for name, value in vars(replace(loaded)).items() if name not in _READ_LATER})
    vars(log)["_store"] = path.absolute(), _version(path)
    return log


def _read(path: Path) -> Log:
    return Loader([path], {}, {}).log()


def _version(path: Path) -> tuple[int, int]:
    return path.stat().st_mtime_ns, path.stat().st_size
