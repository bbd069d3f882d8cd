"""Which checks there are, counting plugins and a caller's own, and which of them an audit runs."""

from collections.abc import Collection, Iterable, Sequence

from ladder_audit import plugins
from ladder_audit.checks.catalog import known_checks
from ladder_audit.checks.definition import Check
from ladder_audit.engine.setup import Setup
from ladder_audit.errors import LadderError, unknown

Names = str | Sequence[str]


def available_checks(own: Iterable[Check] = ()) -> dict[str, Check]:
    """By name: the built-in checks, users' limits, the checks at the top level of each plugin, and then `own`."""
    # Plugins come first, since loading one may declare a limit.
    added = [
        (f"{module.__file__}: ", one)
        for module in plugins.modules()
        for one in module.__dict__.values()
        if isinstance(one, Check)
    ]
    checks = {one.name: one for one in known_checks()}
    for place, one in [*added, *(("", one) for one in own)]:
        if not isinstance(one, Check):
            raise LadderError(f"{one!r} is not a check. Decorate it with @ladder_audit.check(name, severity).")
        if checks.setdefault(one.name, one) is not one:
            raise LadderError(f"{place}there is already a check named {one.name}. Rename yours, or load it only once.")
    return checks


def listed_names(given: Names, known: Collection[str]) -> list[str]:
    """Names of checks, given in a list or with commas between them."""
    names = [name.strip() for part in ([given] if isinstance(given, str) else given) for name in part.split(",")]
    for name in filter(None, names):
        if name not in known:
            raise unknown("check", name, known)
    return list(dict.fromkeys(filter(None, names)))


def chosen_checks(own: Iterable[Check], select: Names | None, ignore: Names) -> list[Check]:
    checks = available_checks(own)
    wanted, unwanted = checks if select is None else listed_names(select, checks), listed_names(ignore, checks)
    return [one for name, one in checks.items() if name in wanted and name not in unwanted]


def called_for(checks: Iterable[Check], setup: Setup, ladder: str | None) -> list[Check]:
    """Those that the rules turn on for this ladder, or for any."""
    variants = {setup.settings.variant_of[number] for number in setup.log.names.ladder_numbers(ladder)}
    settings = [setup.settings.variants[variant].settings for variant in variants]
    return [one for one in checks if any(map(one.is_on, settings))]
