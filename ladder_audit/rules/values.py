"""The types of settings' values, and how each is written: numbers, durations with units, tables and names."""

import re
from datetime import timedelta
from itertools import pairwise
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_PART = r"(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?)\s*"
_UNREPEATABLE = r"(?i)\b(random|now|today)\s*\(|\b(current_|local)(date|time|timestamp)\b"
_Number = TypeVar("_Number")
_LONGEST = timedelta(days=36_500)


def _duration(value: object) -> timedelta:
    written = str(value).strip().lower()
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif written == "0" or re.fullmatch(f"(?:{_PART})+", written):
        seconds = sum(float(number) * _SECONDS[unit[0]] for number, unit in re.findall(_PART, written))
    else:
        raise ValueError("write a duration with its unit, such as '14 days', '24h' or '15 minutes'")
    if not 0 <= seconds <= _LONGEST.total_seconds():
        raise ValueError("write a duration from 0 to 100 years")
    return timedelta(seconds=seconds)


def _pairs(value: object) -> object:
    """A table may be given as `{1 = 1, 10 = 4}`, `[[1, 1], [10, 4]]`, `1:1, 10:4`, or values for 1, 2, 3 and so on."""
    if isinstance(value, str):
        numbers = [int(number) for number in re.findall(r"-?\d+", value)]
        if re.search(r"[^-\d\s,;:=\[\]{}\"']", value):
            raise ValueError("write whole numbers in pairs, such as {1 = 1, 4 = 2, 10 = 4}")
        paired = re.search(r"[:=]|\[\s*\[", value)
        value = list(zip(numbers[::2], numbers[1::2], strict=True)) if paired else numbers
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | tuple) and all(isinstance(item, int) for item in value):
        return list(enumerate(value, 1))
    return value


def _in_order(pairs: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
    pairs = tuple(sorted(pairs))
    if not pairs or any(a[0] == b[0] for a, b in pairwise(pairs)):
        raise ValueError("give at least one entry, and each threshold once")
    if any(not 0 <= value < 10**9 or abs(threshold) >= 10**9 for threshold, value in pairs):
        raise ValueError("use values from 0 up, and numbers below a billion")
    return pairs


def _one_or_steps(value: object) -> str:
    return "steps" if re.search(r"[:=,\[(]", str(value)) else "one"


def _number_or_formula(value: object) -> str:
    is_number = not isinstance(value, str) or re.fullmatch(r"(?i)[-+\d.e_\s]*|true|false|nan|inf", value)
    return "number" if is_number else "formula"


def _parses(formula: str) -> str:
    import duckdb

    if found := re.search(_UNREPEATABLE, formula):
        raise ValueError(
            f"{found[0].rstrip('( ')} would make each replay differ; go by the game's row, such as ended_at"
        )
    try:
        duckdb.SQLExpression(formula)
    except duckdb.Error as error:
        reason = str(error).partition("\n")[0].partition(": ")[2]
        raise ValueError(f"write a number or one SQL expression, such as '4 * sqrt(Length)' ({reason})") from None
    return formula


def _names(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


Count = Annotated[int, Field(ge=0, le=10**9)]
Positive = Annotated[int, Field(ge=1, le=10**9)]
Amount = Annotated[float, Field(gt=0, le=10**6)]
Duration = Annotated[timedelta, BeforeValidator(_duration)]
# Each value holds from its threshold up to the next one. The first also holds below its threshold.
StepTable = Annotated[tuple[tuple[int, int], ...], BeforeValidator(_pairs), AfterValidator(_in_order)]
# One figure for every rung, or steps by rung.
ByRung = Annotated[Annotated[Positive, Tag("one")] | Annotated[StepTable, Tag("steps")], Discriminator(_one_or_steps)]
# A number, or a DuckDB expression that gives one for each game.
OrFormula = Annotated[
    Annotated[_Number, Tag("number")] | Annotated[str, AfterValidator(_parses), Tag("formula")],
    Discriminator(_number_or_formula),
]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]


def as_steps(value: ByRung | None) -> StepTable:
    """One figure is a table of one step, and None a table of none."""
    return ((1, value),) if isinstance(value, int) else value or ()
