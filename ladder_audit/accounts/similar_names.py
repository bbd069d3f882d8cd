"""Accounts whose names look alike, and how common such a likeness is."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import Indel

from ladder_audit.accounts import shortlist
from ladder_audit.accounts.as_arrays import setting
from ladder_audit.cache import once
from ladder_audit.engine.history import History

_ALIKE = 0.75
_AFFIX = r"(?:alt|new|old|bis|two|ii|the|real|x+)"
_NUMBERED = rf"^(?:{_AFFIX}[\W_]+)?(.*?\d)(?:[\W_]+\d\d?|[\W_]*(?:{_AFFIX}|[a-z])\d?)?$"
_FEW = 4  # names with one stem, beyond which a number is taken to be part of the name
_SAMPLE = 200  # names against which a likeness is tried, to see how common it is


@once
def _names(history: History) -> pl.DataFrame:
    """By player. The stem of `Ada_2`, `ada99` and `ada-alt` is `ada`. Among many `u`s, `u17_2` has `u17`."""
    plain = pl.col("name").str.normalize("NFKD").str.replace_all(r"\p{M}", "").str.to_lowercase()
    stem = plain.str.replace_all(rf"^{_AFFIX}[\W_]+|[\W_]+{_AFFIX}[\W\d_]*$", "").str.replace_all(r"[\W\d_]", "")
    is_common = pl.col("value").is_null() | (pl.len().over("value") > _FEW)
    common_names = pl.col("plain").filter("common").implode()
    is_varied = pl.col("numbered").is_duplicated() & pl.col("numbered").is_in(common_names)
    return (
        pl.DataFrame({"name": history.log.names.players.categories})
        .select(plain=plain, value=pl.when(stem.str.len_chars() >= 2).then(stem))
        .with_columns(common=is_common, numbered=pl.col("plain").str.extract(_NUMBERED))
        .select("plain", value=pl.when(is_varied).then("numbered").otherwise("value"))
        .with_columns(player=pl.int_range(pl.len(), dtype=pl.Int32), users=pl.col("value").count().over("value"))
    )


def candidates(history: History) -> pl.DataFrame:
    """Pairs whose names have one stem, unless a crowd has it across the site."""
    telling = pl.col("users") <= setting(history, "crowd_size").max()
    return shortlist.sharing(history, _names(history).drop_nulls("value").filter(telling))


def measure(history: History, pairs: pl.DataFrame) -> pl.DataFrame:
    """Whether each pair's names have the `same_stem`, whether one `extends` the other, and how many `namesakes` are
    as like the second account's."""
    names = _names(history)
    main, second = names[pairs["main_player"]], names[pairs["second_player"]]
    same_stem = (main["value"] == second["value"]).fill_null(False).to_numpy()
    likeness = process.cpdist(main["plain"].to_list(), second["plain"].to_list(), scorer=Indel.normalized_similarity)
    namesakes = np.where(same_stem, second["users"].to_numpy() - 1.0, np.nan)
    if len(alike := np.flatnonzero(~same_stem & (likeness >= _ALIKE))):
        sample = names["plain"].gather_every(-(-names.height // _SAMPLE)).to_list()
        others = process.cdist(second["plain"][alike].to_list(), sample, scorer=Indel.normalized_similarity)
        as_alike = ((others >= likeness[alike, None]) & (others < 1)).sum(axis=1)
        namesakes[alike] = np.maximum(as_alike * names.height / len(sample), 1)
    name, stem = (pl.col(column).str.replace_all(r"[\W_]", "") for column in ("plain", "value"))
    is_bare = (name == stem).fill_null(False)
    extends = same_stem & (main.select(is_bare).to_series() | second.select(is_bare).to_series()).to_numpy()
    found = pl.DataFrame({"same_stem": same_stem, "extends": extends, "namesakes": namesakes}).fill_nan(None)
    return found.with_columns(name_bits=(max(names.height - 1, 1) / pl.col("namesakes")).log(2).sub(2).clip(0))
