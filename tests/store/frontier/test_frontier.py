import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from webmine.store import runs
from webmine.store.frontier import crawls, hosts, queue
from webmine.store.frontier.crawls import Arrival, CrawlIdentity
from webmine.store.frontier.queue import NewTask
from webmine.store.schema import runs as runs_table


def join(connection, job_id=None, batch=None):
    run_id = runs.start_run(connection, "site", "c", {}, job_id)
    return run_id, crawls.join(connection, CrawlIdentity("c", "site", "key", ""), run_id, batch)


def anywhere(host):
    return 100


@pytest.mark.parametrize("seed", range(3))
def test_addresses_come_cheapest_first_and_once(any_store, seed):
    rng = random.Random(seed)
    costs = {f"http://h{n % 7}.example/{n}": rng.random() for n in range(200)}
    taken = []
    with any_store.write() as connection:
        run_id, crawl = join(connection)
        for _ in range(2):
            queue.add(connection, crawl.id, [NewTask(url, cost) for url, cost in costs.items()])
        while tasks := queue.lease(connection, crawl.id, run_id, rng.randint(1, 30), anywhere):
            taken += [task.url for task in tasks]
    assert taken == sorted(costs, key=costs.get)


def test_workers_at_once_never_get_the_same_address(any_store):
    with any_store.write() as connection:
        workers = [join(connection) for _ in range(4)]
        queue.add(connection, workers[0][1].id, [NewTask(f"http://a.example/{n}") for n in range(300)])

    def drain(worker):
        (run_id, crawl), taken = worker, []
        while True:
            with any_store.write() as connection:
                if not (tasks := queue.lease(connection, crawl.id, run_id, 7, anywhere)):
                    return taken
            taken += [task.id for task in tasks]

    with ThreadPoolExecutor(4) as pool:
        taken = [task_id for part in pool.map(drain, workers) for task_id in part]
    assert len(taken) == len(set(taken)) == 300


def test_a_slow_hosts_long_queue_hides_no_other_host(any_store):
    with any_store.write() as connection:
        run_id, crawl = join(connection)
        urls = [f"http://{host}.example/{n}" for host in "dbca" for n in range(500)]
        queue.add(connection, crawl.id, map(NewTask, urls))
        tasks = queue.lease(connection, crawl.id, run_id, 16, lambda host: 1)
    assert [task.url for task in tasks] == urls[::500]


def test_a_turn_is_due_a_delay_after_the_last_answer_to_any_worker(any_store):
    with any_store.write() as connection:
        (first, _), (second, _) = join(connection), join(connection)
        hosts.exchange_turns(connection, first, {}, {"a": 60, "b": 60})
        now = time.monotonic()
        hosts.exchange_turns(connection, first, {"a": now - 10, "b": now - 59.9}, {})
        turns = hosts.exchange_turns(connection, second, {}, {"a": 60, "b": 60})
    assert not turns["a"].is_taken
    assert turns["a"].at >= now + 50 - hosts.CLAIM_AHEAD
    assert turns["b"].is_taken
    assert turns["b"].at >= now + 0.1


def test_what_a_silent_worker_held_passes_on_and_it_cannot_store_late(any_store):
    with any_store.write() as connection:
        (silent, crawl), (other, _) = join(connection), join(connection)
        queue.add(connection, crawl.id, [NewTask("http://a.example/")])
        [task] = queue.lease(connection, crawl.id, silent, 1, anywhere)
        assert hosts.exchange_turns(connection, silent, {}, {task.host: 0})[task.host].is_taken
        assert not hosts.exchange_turns(connection, other, {}, {task.host: 0})[task.host].is_taken
        assert crawls.has_work(connection, crawl, None)

        connection.execute(update(runs_table).filter_by(id=silent).values(machine="elsewhere", seen_at=0))
        runs.release_dead_runs(connection)

        assert queue.lease(connection, crawl.id, other, 1, anywhere) == [task]
        assert queue.still_held(connection, silent, [task.id]) == set()


def test_a_worker_that_starts_after_its_batch_has_finished_begins_no_new_round(any_store):
    with any_store.write() as connection:
        run_id, crawl = join(connection, "monday-1", "monday")
        assert crawls.claim_closing(connection, crawl, run_id)
        crawls.finish(connection, crawl)
        runs.update_run(connection, run_id, runs.Status.FINISHED)

        late_id, late = join(connection, "monday-2", "monday")
        assert (late.round, late.entry) == (1, Arrival.SHARED)
        assert not crawls.claim_closing(connection, late, late_id)
        assert join(connection, "tuesday-1", "tuesday")[1].round == 2
