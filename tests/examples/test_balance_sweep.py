import multiprocessing
import signal
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest
from distributed import Client, LocalCluster

from tiptap_actors.examples import balance_sweep as recipe

# One variant comes twice, since Dask merges equal tasks. The last batch of matches is short.
VARIANTS = [recipe.with_tank_health(health) for health in (200, 400, 200)]
MATCHES = recipe.MATCHES_PER_TASK + 3


@pytest.fixture(scope="module")
def expected():
    return [Counter(recipe.play(rules, seed) for seed in range(MATCHES)) for rules in VARIANTS]


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        # Even with no dashboard the scheduler serves HTTP, by default on a fixed port.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


def test_one_process(expected, capsys):
    assert recipe.sweep(VARIANTS, MATCHES) == expected
    assert expected[0]["tank"] < expected[1]["tank"]
    assert not "".join(capsys.readouterr()).strip()  # some versions of rich print a blank line


def test_a_process_pool(expected):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert recipe.sweep(VARIANTS, MATCHES, pool) == expected


def test_a_dask_cluster(expected, cluster):
    with Client(cluster) as client:
        assert recipe.sweep(VARIANTS, MATCHES, client.get_executor()) == expected


def test_the_recipe_prints_the_same_table_from_its_pool_and_a_cluster(cluster, capsys):
    recipe.main(["--matches", "4"])
    table = capsys.readouterr().out
    assert len(table.splitlines()) == 1 + len(recipe.TANK_HEALTHS)
    recipe.main(["--matches", "4", "--scheduler", cluster.scheduler_address])
    assert capsys.readouterr().out == table


def test_ctrl_c_spares_the_workers_and_cancels_their_queue(monkeypatch):
    futures = []

    def interrupted(variants, matches, pool):
        assert pool.submit(signal.getsignal, signal.SIGINT).result() == signal.SIG_IGN
        futures.extend(pool.submit(recipe.play_all, VARIANTS[0], range(5)) for _ in range(2000))
        raise KeyboardInterrupt

    monkeypatch.setattr(recipe, "sweep", interrupted)
    with pytest.raises(KeyboardInterrupt):
        recipe.main([])
    assert all(future.done() for future in futures) and futures[-1].cancelled()


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    for name in ("TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    recipe.sweep(VARIANTS, 1)
    assert "100%" in capsys.readouterr().err
