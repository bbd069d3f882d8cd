"""Shell completion: the `completion` command, and what is offered for files, rule sets and checks."""

import click
from click.shell_completion import CompletionItem, get_completion_class

from ladder_audit.bundled import preset_names
from ladder_audit.cli.output import emit


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell.

    \b
    bash, zsh:  eval "$(ladder-audit completion bash)"
    fish:       ladder-audit completion fish | source
    """
    writer = get_completion_class(shell)
    assert writer is not None
    emit(writer(context.find_root().command, {}, "ladder-audit", "_LADDER_AUDIT_COMPLETE").source())


def files(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def rule_sets(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    presets = [CompletionItem(name) for name in preset_names() if name.startswith(typed)]
    return presets or files(context, option, typed)


def check_names(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    from ladder_audit.auditing.choosing import available_checks

    before, comma, last = typed.rpartition(",")
    return [f"{before}{comma}{name}" for name in available_checks() if name.startswith(last)]
