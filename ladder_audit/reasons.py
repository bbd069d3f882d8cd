"""Reasons why a check was not run in full, with counts that add up over batches of ladders."""

from collections.abc import Iterable
from dataclasses import dataclass

from ladder_audit import text


@dataclass(frozen=True)
class Counted:
    """`Counted("plies is blank in {}", 3, "game")` reads as: plies is blank in 3 games."""

    words: str
    number: int
    noun: str

    def __str__(self) -> str:
        return self.words.replace("{}", text.count(self.number, self.noun))


@dataclass(frozen=True)
class Listed:
    """The first few names take the place of `{}`."""

    words: str
    names: tuple[str, ...]

    def __str__(self) -> str:
        return self.words.replace("{}", text.some(self.names))


Reason = str | Counted | Listed


def join_reasons(reasons: Iterable[Reason]) -> str:
    """Each once, and in an order that does not depend on how the ladders were batched."""
    merged: dict[str, Reason] = {}
    for reason in reasons:
        words = reason if isinstance(reason, str) else reason.words
        before = merged.get(words)
        if isinstance(reason, Counted) and isinstance(before, Counted):
            reason = Counted(words, before.number + reason.number, reason.noun)
        elif isinstance(reason, Listed) and isinstance(before, Listed):
            reason = Listed(words, before.names + reason.names)
        merged[words] = reason
    return "; also, ".join(str(merged[words]) for words in sorted(merged))
