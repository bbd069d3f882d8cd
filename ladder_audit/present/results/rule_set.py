"""A rule set as text or HTML: each rule in force as a sentence, with the names of its settings."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import fill

from ladder_audit.present.results.sections import Section, page
from ladder_audit.rules import prose
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.rules.settings.accounts import AccountFields

_ACCOUNTS = (
    "Accounts that look like one person, or that seem to hand wins to each other, are leads for a person to judge."
)


def as_text(rules: RuleSet) -> str:
    lines = [f"{rules.name}: {rules.title}"]
    for section, sentences in _sections(rules):
        lines += ["", section, *(fill(one, 100, initial_indent="  - ", subsequent_indent="    ") for one in sentences)]
    return "\n".join(lines)


def as_html(rules: RuleSet) -> str:
    return page([Section(f"Rule set {rules.name}", rules.title), *(Section(*one) for one in _sections(rules))])


def _sections(rules: RuleSet) -> Iterator[tuple[str, list[str]]]:
    """How second accounts are weighed is no rule of a ladder's, so it is spelled out only for whoever tunes it."""
    is_tuned = not rules.written.isdisjoint(AccountFields.sentences)
    for section, statements in groupby(prose.statements(rules.settings), lambda statement: statement.section):
        sentences = []
        for statement in statements:
            mark = " (assumed)" if statement.setting in rules.assumed else ""
            sentences.append(f"{statement.text}{mark} [{', '.join(statement.settings)}]")
            if statement.setting in rules.also_assumed:
                sentences.append(f"{rules.also_assumed[statement.setting]} (assumed)")
        yield section, sentences if is_tuned or statement.setting not in AccountFields.sentences else [_ACCOUNTS]
