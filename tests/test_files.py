"""Paths as people give them, and writing to a disk that fails."""

import errno
import ntpath
import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, urlsplit

import duckdb
import pytest

import ladder_audit as la
from ladder_audit.files import cannot_write, write_file
from ladder_audit.log.database import open_database
from ladder_audit.log.read.binary import sqlite_uri

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs links, modes or limits that Windows lacks")
# A limit on the size of files stops a write halfway, as a full disk does.
LIMITED = """
import resource, sys
from ladder_audit.cli.program import run
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
print([run(command.split()) for command in sys.argv[2:]])
"""


@posix_only
def test_a_write_that_stops_halfway_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "games.csv").write_text("date,winner,loser\n2024-01-01,ann,bo\n")
    (tmp_path / "baseline.json").write_text("old")
    commands = ["load games.csv --into new.duckdb"]
    commands += [f"audit games.csv --rules club -o {name}" for name in ("baseline.json", "a.duckdb", "a.xlsx")]
    limited = [sys.executable, "-c", LIMITED, "1000", *commands]
    done = subprocess.run(limited, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr.count("cannot be written: the disk allows no")) == ("[2, 2, 2, 2]\n", 4)
    assert "error: new.duckdb cannot be written" in done.stderr
    assert {file.name for file in tmp_path.iterdir()} == {"games.csv", "baseline.json"}
    assert (tmp_path / "baseline.json").read_text() == "old"


@pytest.mark.parametrize(
    ("code", "said"), [(errno.ENOSPC, "is full"), (errno.EROFS, "read-only"), (errno.EACCES, "read-only")]
)
def test_a_fault_of_the_disk_is_named_and_no_store_is_blamed(code, said, tmp_path):
    assert said in str(cannot_write("a.json", OSError(code, "in another language")))
    with pytest.raises(la.LadderError, match=said) as caught, open_database(tmp_path / "a.duckdb", read_only=False):
        raise duckdb.IOException(f'Could not write file "a.duckdb.wal": {os.strerror(code)}')
    assert "anew" not in str(caught.value)


def test_too_little_memory_is_no_reason_to_rebuild_a_store(tmp_path):
    with pytest.raises(la.LadderError, match="unharmed"), open_database(tmp_path / "a.duckdb", read_only=False):
        raise duckdb.OutOfMemoryException("failed to pin block")


@posix_only
def test_a_replaced_file_keeps_its_links_and_its_mode_and_a_device_stays_one(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    for path in (link, Path(os.devnull)):
        write_file(path, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize("command", ["standings", "audit"])
@pytest.mark.parametrize("result", ["1-0", "banana"])
def test_no_output_replaces_a_file_that_the_log_was_found_in(command, result, cli, tmp_path):
    games = tmp_path / "matches.csv"
    games.write_text(before := f"date,player1,player2,result\n2024-01-01,ann,bo,{result}\n")
    assert (cli(command, tmp_path, "--rules", "club", "-o", games).code, games.read_text()) == (2, before)


def test_a_tilde_is_the_home_folder_only_where_a_shell_would_say_so(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.raises(la.LadderError, match="no such file"):
        la.load("~$club.xlsx")
    Path("games.csv").write_text("winner,loser\nann,bo\n")
    assert la.load("~/games.csv", into="~/store.duckdb").games.height == la.load("store.duckdb").games.height == 1
    cli("standings", "games.csv", "--rules", "elo", "--output=~/table.json")
    assert (Path("table.json").exists(), Path("~").exists()) == (True, False)


def test_sqlite_takes_a_network_share_for_a_path_and_not_a_host():
    uri = urlsplit(sqlite_uri(PureWindowsPath(r"\\nas\club\lo g#1.db")))
    assert (uri.netloc, unquote(uri.path), uri.query) == ("", r"\\nas\club\lo g#1.db", "mode=ro")


def test_sources_on_two_drives_load(tmp_path, monkeypatch):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for day, file in enumerate(files, 1):
        file.write_text(f"date,winner,loser\n2024-01-0{day},ann,bo\n")
    monkeypatch.setattr(os.path, "commonpath", lambda paths: ntpath.commonpath(["C:/a", "D:/b"]))
    assert la.load(files).games["source_file"].to_list() == ["a.csv", "b.csv"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
def test_a_full_disk_under_stdout_and_stderr_does_not_exit_as_findings_do(tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser\nann,bo\n")
    command = [sys.executable, "-m", "ladder_audit", "standings", tmp_path, "--rules", "elo"]
    with Path("/dev/full").open("w") as full:
        assert subprocess.run(command, stdout=full, stderr=full).returncode == 2
