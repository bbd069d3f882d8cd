"""Random logs in random dialects read back as written, and damaged files never give a traceback."""

import csv
import gzip
import io
import json
import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import ladder_audit as la
from tests.log.helpers import DRAW, LOSS, WIN, games, write

pytestmark = pytest.mark.slow

NAMES = ["Ada", "Zoë", "007", "NA", "None", "O'Neil", "Doe, J", 'Al "Ace" B', "a;b", "x|y", "#1 fan", "Šárka"]
TIME_STYLES = ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S"]
TIME_STYLES += ["%d %b %Y %H:%M", "%B %d, %Y %H:%M", "unix", "excel"]
SPELLINGS = [(WIN, LOSS, DRAW), ("1", "0", "0,5"), ("1.0", "0.0", ".5"), ("W", "L", "D"), ("21-15", "9:11", "½-½")]
SIDES = [("player1", "player2"), ("White", "Black"), ("CHALLENGER", "DEFENDER"), ("Home Team", "Away Team")]
# A day that no month has, so that the dates are never ambiguous.
START = datetime(2023, 12, 28, tzinfo=UTC)


def spelled(moment: datetime, style: str) -> str:
    numbers = {"unix": int(moment.timestamp()), "excel": moment.timestamp() / 86_400 + 25_569}
    return str(numbers[style]) if style in numbers else moment.strftime(style)


@st.composite
def logs(draw):
    """The games, oldest first, and their rows under a header."""
    game = st.tuples(st.permutations(NAMES), st.integers(0, 2), st.integers(1, 30_000))
    style, spelling, sides = (draw(st.sampled_from(options)) for options in (TIME_STYLES, SPELLINGS, SIDES))
    shape = draw(st.sampled_from([["Result"], ["Winner"], [f"{side} score" for side in sides]]))
    played, rows, moment = [], [], START
    for (first, second, *_), outcome, minutes in draw(st.lists(game, min_size=1, max_size=8)):
        played.append((first, second, (WIN, LOSS, DRAW)[outcome], moment))
        stated = {"Result": [spelling[outcome]], "Winner": [(first, second, "draw")[outcome]]}
        scores = (["10", "9"], ["0", "2,5"], ["3", "3"])[outcome]
        rows.append([spelled(moment, style), first, second, *stated.get(shape[0], scores)])
        moment += timedelta(minutes=minutes)
    rows = [["Date", *sides, *shape], *(rows[::-1] if draw(st.booleans()) else rows)]
    order = draw(st.permutations(range(len(rows[0]))))
    return played, [[row[index] for index in order] for row in rows]


def as_csv(rows: list[list[str]], **dialect) -> str:
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def as_xlsx(rows: list[list[str]]) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"created": START})
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return out.getvalue()


@st.composite
def files(draw, rows):
    kind = draw(st.sampled_from(["csv", "csv", "csv", "xlsx", "json", "jsonl"]))
    titled = draw(st.sampled_from([[], [["Club ladder, 2024"], []]])) + rows
    if kind == "xlsx":
        return as_xlsx(titled)
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    content = {"json": json.dumps(records, ensure_ascii=False), "jsonl": "\n".join(map(json.dumps, records))}.get(kind)
    content = content or as_csv(
        titled + draw(st.sampled_from([[], [[]], [rows[0]]])),
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    data = content.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])))
    return gzip.compress(data) if draw(st.booleans()) else data


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(log=logs(), data=st.data())
def test_a_random_log_in_a_random_dialect_reads_back(tmp_path_factory, log, data):
    played, rows = log
    read = la.load(write(tmp_path_factory.getbasetemp(), data.draw(files(rows)), "random_log"))
    assert [(*game, at) for game, at in zip(games(read), read.games["ended_at"], strict=True)] == played


ROWS = [
    ["game_id", "started_at", "ended_at", "white", "black", "result", "score1", "score2", "counted"],
    ["1", "13/01/2024 18:30", "2024-01-14T10:00:00Z", "Zoë", "Doe, J", "1-0", "2,5", "1", "yes"],
    ["2", "15/01/2024", "", "Doe, J", "cy", "*", "", "", ""],
    ["3", "1705600000", "19 Jan 2024", "cy", "Zoë", "½-½", "1", "1", "no"],
]
EVENTS = "at,player,kind,value\n2024-01-14,cy,rename,Cyrus\n2024-01-15,cy,join,\n2024-01-16,Zoë,move_to,1\n"
PGN = '[Event "x"]\n[Date "2024.01.??"]\n[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 {ok} e5 1-0\n\n' * 2
LICHESS = {"id": "a", "createdAt": 1710873000000, "lastMoveAt": 1710873060000, "status": "mate", "winner": "white"}
LICHESS |= {"players": {"white": {"user": {"name": "a"}}, "black": {"aiLevel": 1}}, "clock": {"initial": 60}}
INSERTS = [b'"', b",", b"\n", b"\r", b";", b"{", b"[", b"]", b"-", b"9" * 30, b"\xff", b"*", b" ", b"null", b"\\", b":"]


def sample(kind: str, folder: Path) -> bytes:
    records = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    path = folder / f"sample.{kind}"
    if kind == "parquet":
        pl.DataFrame(records).write_parquet(path, compression="uncompressed")
    elif kind == "sqlite":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("pragma page_size = 512")
            database.execute(f"create table games ({', '.join(ROWS[0])})")
            database.executemany(f"insert into games values ({', '.join('?' * len(ROWS[0]))})", ROWS[1:])
    elif kind == "store":
        la.load(pl.DataFrame(records), into=path)
    else:
        texts = {"csv": as_csv(ROWS), "json": json.dumps({"games": records}), "pgn": PGN, "events": EVENTS}
        texts["ndjson"] = f"{json.dumps(LICHESS)}\n{json.dumps(LICHESS | {'id': 'b'})}"
        packed = {"xlsx": as_xlsx(ROWS), "gz": gzip.compress(texts["csv"].encode(), mtime=0)}
        return packed.get(kind) or texts[kind].encode()
    return path.read_bytes()


def mutated(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 5, 40])
        noise = chance.randbytes(end - start)
        middle = chance.choice([b"", noise, noise, data[start:end] * 2, *chance.sample(INSERTS, 4)])
        data = data[:start] + middle + (data[end:] if chance.random() < 0.95 else b"")
    return data


@pytest.mark.parametrize("kind", ["csv", "events", "json", "ndjson", "pgn", "gz", "xlsx", "parquet", "sqlite", "store"])
def test_a_mutated_file_is_read_or_refused_by_name(tmp_path, kind):
    data, chance, refusals = sample(kind, tmp_path), random.Random(kind), []
    sound = write(tmp_path, as_csv(ROWS))
    for attempt in range(8 if kind == "store" else 20):
        path = write(tmp_path, mutated(data, chance), "mutant")
        source = {"games": sound, "events": path} if kind == "events" else path
        try:
            la.load(source, skip_bad_rows=attempt % 2 == 0, tz="Europe/Paris" if attempt % 3 == 0 else None)
        except la.LadderError as error:
            refusals.append(str(error))
    assert refusals
    assert all("mutant" in message for message in refusals)


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_exports_in_any_order_give_the_whole_log(tmp_path, seed):
    chance = random.Random(seed)
    starts = sorted(chance.choices(range(10, 20), k=25))
    played = [(start, start + chance.randrange(5), *chance.sample("abc", 2), chance.choice("WLD")) for start in starts]

    def export(first: int, last: int) -> Path:
        """The games started in some days, as they stood on the last."""
        rows = [
            [
                f"g{number}" * (seed % 2),
                f"2024-01-{start}",
                *([f"2024-01-{end}", word] if end <= last else ["", ""]),
                a,
                b,
            ]
            for number, (start, end, a, b, word) in enumerate(played)
            if first <= start <= last
        ]
        return write(tmp_path, as_csv([["id", "started", "ended_at", "result", "p1", "p2"], *rows]), f"{first}-{last}")

    exports = [export(10, 14), export(10, 18), export(14, 30)]
    chance.shuffle(exports)
    merged, whole = (
        la.load(source).games.drop("source_file", "source_line").sort("started_at", maintain_order=True)
        for source in (exports, export(10, 30))
    )
    assert merged.to_dicts() == whole.to_dicts()
