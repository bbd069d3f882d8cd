"""The names in a store, found without reading its games into memory."""

import polars as pl

from ladder_audit.log.identity import misspellings
from ladder_audit.log.identity.names import Names
from ladder_audit.log.identity.players import resolve_names
from ladder_audit.log.problems import Problems, numbered
from ladder_audit.log.store import spellings
from ladder_audit.log.store.file_format import Store, altered
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables


def ladders(store: Store) -> list[str]:
    found = store.select(" union ".join(f"select distinct ladder from {name}" for name in store.tables))
    return sorted(found["ladder"].drop_nulls())


def resolved(store: Store, known: pl.DataFrame, incoming: Tables) -> Names:
    """The names that a load of the whole store and some `incoming` tables would give. `known` are its `spellings`."""
    tables = {}
    for name in {*store.tables, *incoming, "games"} - {"ladders", "corrections"}:
        new = incoming.get(name, pl.DataFrame())
        if name in ("aliases", "events"):  # which say who is who
            parts = [store.as_written(name), new] if name in store.tables else [new]
        else:
            columns = models.columns_holding(name, "player")
            used = [known.filter(table=name)["written"], *(new[one] for one in columns if one in new.columns)]
            parts = [pl.concat(used).to_frame(columns[0])]
        blank = pl.DataFrame(schema=models.column_dtypes(name, pl.String(), pl.String()))
        ours = (part.select(pl.selectors.by_name(blank.columns, require_all=False)) for part in parts)
        tables[name] = numbered(pl.concat([blank, *ours], how="diagonal"))
    return resolve_names(tables, pl.Enum(ladders(store)), Problems(), store.options["exact_names"])[1]


def names(store: Store) -> Names:
    """The same as a whole load gives."""
    known = spellings.in_store(store)
    found = resolved(store, known, {})
    if len(strangers := known["shown"].filter(~known["shown"].is_in(found.players.categories.implode()))):
        raise altered(store.path, f"{strangers.min()!r} is another spelling of a player's name")
    return with_misspellings(store, found, Problems(), {})


def with_misspellings(store: Store, names: Names, problems: Problems, new: Tables) -> Names:
    """The misspellings and warnings that a load of the store and `new` rows finds, from who played whom how often."""
    if not misspellings.may_be_typed(names):
        return names
    summed = {name: rows.with_columns(pl.lit(1).alias(misspellings.ROWS)) for name, rows in new.items()}
    for name in {"games", "seats", "players", "events", "standings"}.intersection(store.tables):
        given = models.fields(name).keys() & store.types[name]
        named = [column for column in (*models.SEATS, "player") if column in given]
        columns = ", ".join(f'"{one}"' for one in (*named, *(given & {"ladder", "at"} if name == "standings" else ())))
        counts = store.select(f"select {columns}, count(*) as {misspellings.ROWS} from {name} group by all")
        counts = store.typed(name, counts, names.players, names.ladders)
        summed[name] = pl.concat([counts, summed.get(name, counts.clear())], how="diagonal_relaxed")
    misspellings.warn_about_names(summed, names, problems)
    return misspellings.with_misspellings(names, misspellings.suggest_aliases(summed, names), summed, problems)
