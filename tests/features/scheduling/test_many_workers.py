from tests.chaos import crawl_through_chaos
from tests.postgres import Postgres


def test_three_nodes_outlast_a_kill_a_database_restart_and_bad_answers(postgres, tmp_path):
    with Postgres() as own_server:  # other tests must not see it restart
        outcome = crawl_through_chaos(
            tmp_path, own_server, hosts=4, pages_a_host=25, delay=0.2, fault_share=0.12, patience=300
        )

    assert set(outcome.stored) == outcome.expected
    assert set(outcome.stored.values()) == {1}
    assert outcome.faults == 12
    assert outcome.shortest_gap >= 0.2
    assert sorted(run["status"] for run in outcome.runs) == ["died", "finished", "finished"]
    assert outcome.closings == 1
