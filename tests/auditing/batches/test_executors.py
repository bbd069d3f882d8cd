import multiprocessing
import os
import socket
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import polars as pl
import pytest
from distributed import LocalCluster

import ladder_audit as la
from ladder_audit import plugins
from ladder_audit.auditing.batches import worker
from ladder_audit.cli import batch_options
from ladder_audit.log.store.by_ladder import ByLadder
from tests.auditing.batches.sites import site
from tests.builders import build, game
from tests.checks.declaring import REST_DAY, own_limits

pytestmark = pytest.mark.slow

RULES = "itsyourturn"
# Each of these would be sent to a worker as only a name, if the plugin were an ordinary module.
HELPERS = """
import dataclasses, functools

@dataclasses.dataclass
class Words:
    said: str

@functools.cache
def words():
    return Words("a ladder")

def ladders(history):
    return history.view("ladders").select("ladder", message=pl.lit(words().said))

@la.check("each-ladder", "notice", gather=[ladders])
def each_ladder(setup, ladders):
    return ladders
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "site.duckdb"
    la.load(site(RULES), into=path)
    return path


@pytest.fixture(scope="module")
def expected(store):
    audit = la.audit(la.load(store), RULES, complete=True)
    assert {"ladder-limit", "waiting-list"} <= set(audit.findings["check"]), "some findings must span ladders"
    return audit.to_json()


def process_check():
    @la.check("process", "notice")
    def process(history):
        return history.games.select("ladder", message=pl.lit(str(os.getpid()))).unique()

    return process


def assert_a_plugin_works_on(executor, tmp_path):
    """No worker can read its file, and one ladder has its own day of rest."""
    games = [game("a", "b", day, ladder=ladder) for ladder in "xy" for day in (5, 6)]
    log, file = build(games, ladders=[{"ladder": "y", "rest_day": "Saturday"}]), tmp_path / "mine.py"
    file.write_text(REST_DAY.read_text("utf-8") + HELPERS, "utf-8")
    with own_limits(), plugins.using_files([file]):
        file.unlink()
        rules = {"extends": "leapfrog", "rest_day": "Sunday"}
        audit = la.audit(log, rules, executor=executor)
        assert audit.to_json() == la.audit(log, rules).to_json()
    assert audit.findings.filter(check="rest-day")["games"].to_list() == [["g2"], ["g3"]]
    assert audit.findings.filter(check="each-ladder")["ladder"].to_list() == ["x", "y"]


@pytest.mark.xdist_group("executors")
def test_a_real_dask_cluster_gives_the_same_bytes(store, expected, cli, tmp_path):
    where = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster, cluster.get_client() as client:
        options = ("--complete", "--format", "json", "--scheduler", cluster.scheduler_address, "--scratch", tmp_path)
        assert cli("audit", store, "--rules", RULES, *options)[:2] == (1, expected)
        audit = la.audit(store, RULES, checks=[process_check()], select="process", executor=client.get_executor())
        assert {int(message) for message in audit.findings["message"]} <= set(client.run(os.getpid).values())
        assert set(audit.findings["ladder"]) == set(audit.history.log.ladders)
        assert_a_plugin_works_on(client.get_executor(), tmp_path)
        command = ("audit", store, "--rules", RULES, "--select", "rest-day", "--format", "sarif")
        command += ("--plugin", REST_DAY, "--set", "rest_day=Sunday")
        with own_limits():
            outcome = cli(*command, "--scheduler", cluster.scheduler_address)
            assert (outcome.out, "it is Sunday" in outcome.out) == (cli(*command).out, True)


@pytest.mark.xdist_group("executors")
def test_so_do_threads(store, expected, tmp_path):
    with ThreadPoolExecutor(2) as threads:
        assert la.audit(la.load(store), RULES, complete=True, executor=threads).to_json() == expected
        assert_a_plugin_works_on(threads, tmp_path)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_process_pool_runs_a_users_check_however_its_workers_start(method, tmp_path):
    log = build([game("a", "b", 0), game("a", "b", 1)])
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        found = la.audit(log, RULES, checks=[process_check()], executor=pool).findings
        assert_a_plugin_works_on(pool, tmp_path)
        with pytest.raises(la.LadderError, match=r"test_executors.py line \d+: the check broken failed with ZeroDiv"):
            la.audit(log, RULES, checks=[la.check("broken", "lead")(lambda _: 1 / 0)], executor=pool)
    assert set(found["check"]) == {"process", "rechallenge"}
    assert str(os.getpid()) not in found["message"]


def test_a_worker_says_what_it_lacks(tmp_path):
    with pytest.raises(la.LadderError, match="same one everywhere"):
        worker.in_worker("0.0.0", b"", ["main"])
    with pytest.raises(la.LadderError, match=r"No module named 'absent'.*on every worker"):
        worker.in_worker(la.__version__, b"cabsent\nhelper\n.", ["main"])  # a pickle of absent.helper
    with pytest.raises(la.LadderError, match="Give scratch= a folder that every worker has"):
        ByLadder(tmp_path / "elsewhere", None, None).batch(["main"])


def test_a_scheduler_that_does_not_answer_is_bad_usage(cli, monkeypatch):
    monkeypatch.setattr(batch_options, "_CONNECT_WITHIN", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        refused = cli("audit", "sample_data/yahoo", "--rules", "yahoo", "--scheduler", address)
    assert (refused.code, "no Dask scheduler answers" in refused.err) == (2, True)
