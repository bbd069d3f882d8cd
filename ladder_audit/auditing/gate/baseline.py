"""Read a baseline, which is an earlier audit's JSON, and tell which findings it already has."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.audit_json import SCHEMA_VERSION
from ladder_audit.checks.definition import Severity
from ladder_audit.decoding import decode
from ladder_audit.errors import LadderError, warn
from ladder_audit.files import user_path


class _Finding(NamedTuple):
    id: str
    check: str
    severity: Severity
    at: str | None
    players: tuple[str, ...]
    has_games: bool

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        at, players = row["at"] and str(row["at"]), tuple(map(str, row["players"]))
        return cls(str(row["id"]), str(row["check"]), Severity(row["severity"]), at, players, bool(row["games"]))

    @property
    def occasion(self) -> tuple[object, ...]:
        """What it is matched by when its id has changed."""
        return self.check, self.severity, self.at, self.players[:1]

    def is_still(self, old: Self) -> bool:
        """A lead that has become a breach is new. So is another game that was given an old game's id."""
        # A rename can change the only player that a finding names. A time proves little of a game on a bare date.
        by_time = self.at == old.at and not (self.has_games and len(old.players) > 1)
        is_same_event = by_time or not set(self.players).isdisjoint(old.players)
        return is_same_event and old.severity in self.severity.and_worse()


@dataclass(frozen=True)
class Baseline:
    rules: str
    findings: dict[str, _Finding]

    def knows(self, findings: pl.DataFrame) -> pl.Series:
        """By id, or else by check, time and player: ties, game ids and ladders can all differ between exports."""
        rows = findings.with_columns(pl.col("at").dt.strftime(text.ISO_FORMAT)).drop("message", "evidence")
        now = [_Finding.of(row) for row in rows.iter_rows(named=True)]
        known = [one.id in self.findings and one.is_still(self.findings[one.id]) for one in now]
        present = {one.id for one, is_known in zip(now, known, strict=True) if is_known}
        # One about a game stands for one game. One about a player holds on each ladder that they later join.
        spare = Counter(old.occasion for old in self.findings.values() if old.id not in present)
        about_players = {old.occasion for old in self.findings.values() if not old.has_games}
        for place, one in enumerate(now):
            if not known[place] and one.at:
                known[place] = spare[one.occasion] > 0 or (not one.has_games and one.occasion in about_players)
                spare[one.occasion] -= 1
        return pl.Series(known, dtype=pl.Boolean)


def read_baseline(file: str | os.PathLike[str]) -> Baseline:
    """What was only waived is left out, or its waiver could never expire."""
    path = user_path(file)
    remedy = f"Make one with: ladder-audit audit LOG --fail-on never -o {path}"
    try:
        decoded = decode(path.read_bytes(), path)  # PowerShell redirects in UTF-16
        record = json.loads(decoded.text)
        if record["schema_version"] > SCHEMA_VERSION:
            raise LadderError(f"{path}: the baseline is from a newer release. Upgrade ladder-audit.")
        if "error" in record or record.get("gate", {}).get("left_out"):
            kind = "that failed" if "error" in record else "made with --new-only"
            raise LadderError(f"{path}: this is the report of an audit {kind}, so it cannot be a baseline. {remedy}")
        waived = {waiver["id"] for waiver in record.get("gate", {}).get("waived", [])}
        findings = {one.id: one for one in map(_Finding.of, record["findings"]) if one.id not in waived}
        warn(decoded.warnings)
        return Baseline(str(record["rules"]["name"]), findings)
    except OSError as error:
        raise LadderError(f"{path}: the baseline cannot be read ({error.strerror}). {remedy}") from error
    except LadderError:
        raise
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise LadderError(f"{path}: this is not the JSON of an audit, so it cannot be a baseline. {remedy}") from error
