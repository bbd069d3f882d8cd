"""Small logs written in a line or two. Times are days after noon UTC on Monday 1 January 2024."""

from datetime import UTC, datetime, timedelta

import polars as pl

import ladder_audit as la

ORIGIN = datetime(2024, 1, 1, 12, tzinfo=UTC)
SECOND, MINUTE, HOUR = 1 / 86_400, 1 / 1_440, 1 / 24
_TIMES = ("at", "started_at", "ended_at", "issued_at", "responded_at", "agreed_at", "last_contact_at")


def moment(days):
    return ORIGIN + timedelta(seconds=round(days * 86_400))


def game(player1, player2, start=0, end=None, result="1-0", **more):
    """By default `player1` challenges and wins at once. An open game has the result `*`."""
    end = None if result == "*" else start if end is None else end
    times = {"started_at": start, "ended_at": end}
    return {"player1": player1, "player2": player2, "result": result, "challenger": player1} | times | more


def event(at, player, kind, value=None, **more):
    return {"at": at, "player": player, "kind": kind, "value": value} | more


def vacation(player, start, end=None):
    return {"player": player, "started_at": start, "ended_at": end}


def challenge(challenger, defender, at, response=None, answered=None, **more):
    times = {"issued_at": at, "responded_at": answered}
    return {"challenger": challenger, "defender": defender, "response": response} | times | more


def published(at, order):
    return [{"at": at, "player": player, "rank": rank} for rank, player in enumerate(order, 1)]


def numbered(players):
    """Players named after their opening rung."""
    return [str(rung) for rung in range(1, players + 1)]


def build(games, order=None, *, drop=(), dates=False, options=None, **tables):
    """Games get the ids g1, g2…. `dates` reduces every time to its date, and `drop` leaves columns of games out."""
    games = [{"game_id": f"g{number}"} | row for number, row in enumerate(games, 1)]
    tables["games"] = [{name: value for name, value in row.items() if name not in drop} for row in games]
    if order:
        tables["players"] = [{"player": player, "rank": rank} for rank, player in enumerate(order, 1)]

    def cell(name, value):
        if name in _TIMES and isinstance(value, int | float):
            return moment(value).strftime("%Y-%m-%d" if dates else "%Y-%m-%dT%H:%M:%SZ")
        return None if value is None else str(value)

    def frame(rows):
        rows = rows or [vacation(None, None)]
        names = dict.fromkeys((name for row in rows for name in row), pl.String)
        return pl.DataFrame([{name: cell(name, row.get(name)) for name in names} for row in rows], schema=names)

    return la.load({name: frame(rows) for name, rows in tables.items()}, **(options or {}))


def order_after(log, rules, **options):
    return la.replay(log, rules, **options).standings()["player"].to_list()


def audit_one(check, log, rules, settings=None, **options):
    result = la.audit(log, la.rule_set(rules, **(settings or {})), select=check, **options)
    assert result.findings["message"].null_count() == 0
    return result


def flagged(check, log, rules, settings=None, **options):
    """Each finding as its severity and its first game, or else its first player."""
    result = audit_one(check, log, rules, settings, **options)
    assert result.coverage["status"].item() != "not_checked", result.coverage["reason"].item()
    rows = result.findings.select("severity", "games", "players").rows()
    return [" ".join([severity, *(games or players)[:1]]) for severity, games, players in rows]


def status(check, log, rules, settings=None, **options):
    return audit_one(check, log, rules, settings, **options).coverage["status"].item()
