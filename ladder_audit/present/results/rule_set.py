"""A rule set as text: each rule in force as a sentence, with the names of its settings."""

from itertools import groupby
from textwrap import fill

from ladder_audit.rules import prose
from ladder_audit.rules.ruleset import RuleSet


def as_text(rules: RuleSet) -> str:
    lines = [f"{rules.name}: {rules.title}"]
    for section, statements in groupby(prose.statements(rules.settings), lambda statement: statement.section):
        lines += ["", section]
        for statement in statements:
            mark = " (assumed)" if statement.setting in rules.assumed else ""
            lines.append(_bullet(f"{statement.text}{mark} [{', '.join(statement.settings)}]"))
            if statement.setting in rules.also_assumed:
                lines.append(_bullet(f"{rules.also_assumed[statement.setting]} (assumed)"))
    return "\n".join(lines)


def _bullet(line: str) -> str:
    return fill(line, 100, initial_indent="  - ", subsequent_indent="    ")
