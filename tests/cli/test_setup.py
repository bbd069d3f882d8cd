"""What a new user runs before any log: the version, completion and the notebooks."""

import pytest
from click.shell_completion import ShellComplete

import ladder_audit as la
from ladder_audit.cli.program import commands


def test_version(cli):
    assert cli("--version")[:2] == (0, f"ladder-audit, version {la.__version__}\n")


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_has_a_completion_script(shell, cli):
    assert f"_LADDER_AUDIT_COMPLETE={shell}_complete" in cli("completion", shell).out


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        ([], "stan", ["standings"]),
        (["audit", "log", "--rules"], "its", ["itsyourturn"]),
        (["audit", "log", "--require"], "rechallenge,vacation-q", ["rechallenge,vacation-quota"]),
        (["audit", "log", "--format"], "j", ["json", "junit"]),
    ],
)
def test_completions(before, typed, offered):
    assert [item.value for item in ShellComplete(commands, {}, "", "").get_completions(before, typed)] == offered


def test_notebooks_are_copied_out_but_never_over_a_users_own(cli, tmp_path):
    folder = tmp_path / "new" / "folder"
    assert len(cli("notebooks", folder).out.splitlines()) == len(list(folder.glob("*.ipynb"))) == 7
    edited = min(folder.iterdir())
    edited.write_text("mine")
    assert (f"kept {edited}" in cli("notebooks", folder).err, edited.read_text()) == (True, "mine")
    assert cli("notebooks", edited / "below").code == 2
