import json
import random

import pytest

from tests.spiders.helpers import prose
from webmine.crawling.links.shapes import ROOT, HostShapes, shape_name
from webmine.crawling.links.traps import FRESH, Novelty


@pytest.mark.parametrize(
    ("address", "shape"),
    [
        ("/", "/"),
        ("/about.html", "/*"),
        ("/blog/2019/ten-tips.html?page=2", "/blog/N/*?page=N"),
        ("/view?id=17", "/view?id=N"),
        ("/offer/9f3c1a77b2e0/view", "/offer/*/*"),
        ("/shop?brand=a&size=2&sort=up", "/shop?brand=*&*&*"),
    ],
)
def test_the_shape_of_an_address(address, shape):
    assert shape_name(f"https://a.example{address}") == shape


def test_shapes_stay_few_whatever_the_addresses_and_survive_the_store():
    rng, host, names = random.Random(1), HostShapes(), [ROOT]
    for page in range(3000):
        path = "/".join("".join(rng.choices("abc", k=3)) for _ in range(rng.randint(1, 6)))
        parent = rng.choice(names)
        names.append(host.place(shape_name(f"http://a.example/{path}"), parent))
        host.open(names[-1], parent, page).pending += 1
    assert len(host.shapes) <= 230
    assert HostShapes.load(json.loads(json.dumps(host.dump()))) == host
    assert host.steps().keys() == host.shapes.keys()
    assert min(host.steps().values()) == 1


def test_a_trap_of_many_shapes_gets_the_share_of_one():
    host = HostShapes()
    for name, parent in [("/real", ROOT), ("/trap", ROOT), *((f"/trap/{n}", "/trap") for n in range(10))]:
        host.open(name, parent, 1).pending = 1
    shares = {name: 1 / step for name, step in host.steps().items()}
    assert shares.pop("/real") == pytest.approx(sum(shares.values()))


def test_a_token_or_a_counter_is_no_new_text():
    novelty = Novelty()
    assert novelty.measure("a", f"{prose(1)} Request abc, visitor 1.") == 1
    assert novelty.measure("a", f"{prose(1)} Request xyz, visitor 2.") < FRESH
    assert novelty.measure("a", f"{prose(1)} {prose(2)}") == 1
    assert novelty.measure("b", prose(1)) == 1
