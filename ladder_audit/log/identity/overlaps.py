"""Find games that a later export has again under another generated id, as when a date was corrected."""

from datetime import timedelta
from typing import NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.log.moments import latest
from ladder_audit.log.problems import PART, ROW
from ladder_audit.messages import option
from ladder_audit.schemas import models

JUST_OUTSIDE = timedelta(days=7)  # how far a correction is taken to move an export's first or last game
_MOST_LISTED = 20
_ID = ["ladder", "game_id"]


class Overlapping(NamedTuple):
    """What later exports say of earlier ones' games."""

    pairs: list[str]  # in words: an earlier game that an export lacks, and one like it that the export brings
    outdated: pl.Series  # the `ROW` of each earlier game that an export lacks, or has otherwise, within its span

    def described(self) -> str:
        listed = "".join(f"\n  {text.printable(pair)}" for pair in self.pairs[:_MOST_LISTED])
        more = f"\n  and {len(self.pairs) - _MOST_LISTED:,} more" if len(self.pairs) > _MOST_LISTED else ""
        fault = f"an export lacks {text.count(len(self.pairs), 'earlier game')} from its span of time"
        return f"{fault}, and has others like them. They may be the same games, corrected or saved again:{listed}{more}"

    def refusal(self) -> str:
        return (
            f"{self.described()}\nNothing was loaded. To replace that span of the store with the export, pass "
            + option("overlap", "replace")
            + ". To keep both, pass "
            + option("overlap", "keep")
            + "."
        )


def find_overlaps(games: pl.DataFrame, tz: str) -> Overlapping:
    """Compare each part of the games with those before it."""
    pairs, outdated = [], [games[ROW].clear()]
    for part in games[PART].unique().sort()[1:]:
        earlier, export = (_placed(games.filter(rows), tz) for rows in (pl.col(PART) < part, pl.col(PART) == part))
        spans = export.group_by("ladder").agg(since=pl.col("at").min(), until=pl.col("latest").max())
        earlier = earlier.remove(pl.col(ROW).is_in(pl.concat(outdated).implode())).join(spans, on="ladder")
        earlier = earlier.with_columns(inside=(pl.col("latest") >= pl.col("since")) & (pl.col("at") <= pl.col("until")))
        found = _pairs(earlier, export)
        pairs += found.select(pl.format("{} | {}", _words("", tz), _words("_new", tz))).to_series().to_list()
        finished = export.filter(pl.col("result") != models.OPEN).join(earlier, on=_ID, suffix="_old")
        outdated += [earlier.filter("inside").join(export, on=_ID, how="anti")[ROW], found[ROW]]
        outdated.append(finished.filter(_disagrees())[f"{ROW}_old"])
    return Overlapping(pairs, pl.concat(outdated).unique())


def _placed(games: pl.DataFrame, tz: str) -> pl.DataFrame:
    """The games that have a time, with the first and `latest` instant that it could mean, and their two sides."""
    blanks = {f"{name}_precision": pl.lit(None, models.PRECISION) for name in ("started_at", "ended_at")}
    blanks[OCCURRENCE] = pl.lit(None, pl.UInt32)
    games = games.with_columns(**{name: blank for name, blank in blanks.items() if name not in games.columns})
    has_start, sides = pl.col("started_at").is_not_null(), pl.col("player1", "player2").to_physical()
    at = pl.coalesce("started_at", "ended_at")
    precision = pl.when(has_start).then("started_at_precision").otherwise("ended_at_precision")
    return games.filter(at.is_not_null()).select(
        *(ROW, *_ID, "player1", "player2", "result", "ended_at", "source_file", "source_line"),
        at=at,
        latest=latest(at, precision, tz),
        generated=pl.col(OCCURRENCE).is_not_null(),
        low=pl.min_horizontal(sides),
        high=pl.max_horizontal(sides),
    )


def _pairs(earlier: pl.DataFrame, export: pl.DataFrame) -> pl.DataFrame:
    """Each earlier game that the export lacks, beside the new game that is most like it, if any is."""
    missing, new = earlier.join(export, on=_ID, how="anti"), export.join(earlier, on=_ID, how="anti")
    shares_games, gap = new.height < export.height, (pl.col("at") - pl.col("at_new")).abs()
    new = new.with_columns(at_new="at").sort("at")
    same_players = missing.sort("at").join_asof(
        new, on="at", by=["ladder", "low", "high"], strategy="nearest", suffix="_new", check_sortedness=False
    )
    rounded = pl.any_horizontal(pl.col("at", "at_new").dt.truncate("1m") == pl.col("at", "at_new"))
    same_day = (pl.col("at") <= pl.col("latest_new")) & (pl.col("at_new") <= pl.col("latest"))
    saved_again = same_day | (gap < pl.when(rounded).then(timedelta(minutes=1)).otherwise(timedelta(seconds=1)))
    among_the_earlier = pl.col("at_new").is_between(pl.lit(earlier["at"]).min(), pl.lit(earlier["at"]).max())
    moved_inwards = among_the_earlier & (gap <= JUST_OUTSIDE) & shares_games
    found = [same_players.filter(pl.col("inside") | saved_again | moved_inwards)]
    # A corrected name leaves the time and the opponent. On a bare date, that is common by chance too.
    for own in ("low", "high"):
        for other in ("low", "high"):
            twins = new.with_columns(one=other).unique(["ladder", "at", "one"], keep="first", maintain_order=True)
            same_time = missing.with_columns(one=own).join(twins, on=["ladder", "at", "one"], suffix="_new")
            found.append(same_time.filter((pl.col("at") == pl.col("latest")) | shares_games))
    pairs = pl.concat(found, how="diagonal").filter(pl.col("generated") | pl.col("generated_new")).drop_nulls("at_new")
    pairs = pairs.sort(gap, ROW, f"{ROW}_new").unique(ROW, keep="first", maintain_order=True)
    return pairs.unique(f"{ROW}_new", keep="first", maintain_order=True).sort(ROW)


def _disagrees() -> pl.Expr:
    """Whether two finished rows of one game differ in who played, who won or when."""

    def winner(suffix: str) -> pl.Expr:
        result = pl.col(f"result{suffix}")
        named = pl.when(result == models.FIRST_WINS).then(f"player1{suffix}")
        return (
            named.when(result == models.SECOND_WINS)
            .then(f"player2{suffix}")
            .cast(pl.String)
            .fill_null(result.cast(pl.String))
        )

    differs = (pl.col(name) != pl.col(f"{name}_old") for name in ("low", "high", "at", "ended_at"))
    return (pl.col("result_old") != models.OPEN) & pl.any_horizontal(winner("") != winner("_old"), *differs)


def _words(suffix: str, tz: str) -> pl.Expr:
    file, line, at, last, one, result, other = (
        pl.col(name + suffix) for name in ("source_file", "source_line", "at", "latest", "player1", "result", "player2")
    )
    local = at.dt.convert_time_zone(tz).dt
    when = pl.when(at == last).then(local.strftime("%Y-%m-%d %H:%M:%S")).otherwise(local.strftime("%Y-%m-%d"))
    sides = pl.concat_str(one, result, other, separator=" ", ignore_nulls=True)
    return pl.format("{} line {}: {}, {}", file, line, when, sides)
