"""What no setting or bad row may get round: validation, and the masking of addresses."""

import os
import subprocess
import sys

import pytest

from tests.log.helpers import write, write_tables

GAMES = "date,winner,loser\n2024-03-01,ann,bob\n"


def test_panderas_environment_variables_do_not_switch_validation_off(tmp_path):
    path = write(tmp_path, GAMES + "2024-03-02,ann,ann\n")
    off = {"PANDERA_VALIDATION_ENABLED": "False", "PANDERA_VALIDATION_DEPTH": "SCHEMA_ONLY"}
    command = [sys.executable, "-m", "ladder_audit", "validate", path]
    done = subprocess.run(command, env=os.environ | off, capture_output=True, text=True)
    assert (done.returncode, "faces or partners themselves" in done.stdout) == (2, True)


@pytest.mark.parametrize("command", [["validate"], ["validate", "--format", "json"], ["audit", "--rules", "yahoo"]])
@pytest.mark.parametrize(
    "logins",
    [
        "player,at,ip,device\nann,2024-03-01,203.0.113.7,phone-77,extra\n",
        "player,at,ip,device\nann,203.0.113.7,phone-77,\n",
        "player,at,ip,device\nann,phone-77,2001:db8::7,\n",
        "ann,2024-03-01,203.0.113.7,phone-77\nbob,2024-03-01,2001:db8::7,phone-77\n",
        'player,at,ip,device\nann,2024-03-01,203.0.113.7,"phone-77\n',
    ],
    ids=["too wide", "slipped", "swapped", "no header", "open quote"],
)
def test_errors_show_no_address_or_device(cli, tmp_path, logins, command):
    code, out, err = cli(*command, write_tables(tmp_path, games=GAMES, logins=logins))
    assert code == 2
    assert [secret for secret in ("203.0.113", "2001:db8", "phone-77") if secret in out + err] == []
