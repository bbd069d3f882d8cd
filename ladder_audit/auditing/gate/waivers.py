"""Findings that someone has accepted, each with a reason and perhaps an expiry."""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ladder_audit.errors import LadderError, unknown
from ladder_audit.files import user_path
from ladder_audit.toml_files import read_toml

_KEYS = ("id", "reason", "expires")
_FORM = 'Write [[waiver]], then id = "…", reason = "…" and, if you like, expires = 2030-12-31.'


@dataclass(frozen=True)
class Waiver:
    id: str
    reason: str
    expires: date | None  # the last day on which it holds

    def has_expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today


def read_waivers(file: str | os.PathLike[str]) -> list[Waiver]:
    path = user_path(file)
    content = read_toml(path, "waivers", _FORM)
    entries = content.pop("waiver", [])
    if content or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise LadderError(f"{path}: it holds something other than waivers. {_FORM}")
    waivers: dict[str, Waiver] = {}
    for number, entry in enumerate(entries, 1):
        waiver = _waiver(entry, f"{path}, waiver {number}")
        if waivers.setdefault(waiver.id, waiver) is not waiver:
            raise LadderError(f"{path}, waiver {number}: {waiver.id} already has a waiver. Keep one of the two.")
    return list(waivers.values())


def _waiver(entry: dict[str, Any], place: str) -> Waiver:
    if strangers := entry.keys() - set(_KEYS):
        raise LadderError(f"{place}: {unknown('key', min(strangers), _KEYS)}")
    for key in _KEYS[:2]:
        if not isinstance(entry.get(key), str) or not entry[key].strip():
            raise LadderError(f"{place}: it needs its {key}, as text in quotes. {_FORM}")
    expires = entry.get("expires")
    if isinstance(expires, str):
        with suppress(ValueError):
            expires = date.fromisoformat(expires)
    if expires is not None and (not isinstance(expires, date) or isinstance(expires, datetime)):
        raise LadderError(f"{place}: expires is {str(expires)!r}, which is not a date. Write it as 2030-12-31.")
    return Waiver(entry["id"].strip().lower(), entry["reason"].strip(), expires)
