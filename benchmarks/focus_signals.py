"""What each signal adds to the harvest rate, in simulated crawls of Wikispeedia, 16 requests at a time."""

import heapq
import random
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from statistics import mean

from benchmarks.datasets import argument_parser, read_rows
from benchmarks.harvest import EXAMPLES, PAGES, STARTS, TOPICS, is_about
from webmine.crawling.focus.frontier import evidence, merge, priority
from webmine.crawling.focus.links import hits
from webmine.crawling.focus.relevance import TopicModel, topic_terms

IN_FLIGHT, REVISE_EVERY = 16, 25


@dataclass(frozen=True)
class Signals:
    parents: bool = False
    anchors: bool = False
    learning: bool = False
    hubs: bool = False


VARIANTS = {
    "Breadth-first": Signals(),
    "Parents": Signals(parents=True),
    "+ anchors": Signals(parents=True, anchors=True),
    "+ learning from the crawl": Signals(parents=True, anchors=True, learning=True),
    "+ hubs": Signals(parents=True, anchors=True, learning=True, hubs=True),
}


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    terms: list[str]
    categories: list[str]
    links: list[int]


class Crawl:
    """Replies come back in the order of their requests, and each frees a place for the best waiting link."""

    def __init__(self, articles, model, signals):
        self.articles, self.model, self.signals = articles, model, signals
        self.relevances, self.evidence, self.priorities = {}, {}, {}
        self.hub_of, self.requested = defaultdict(float), set()

    def run(self, start):
        flying = deque([start])
        self.requested.add(start)
        while flying and len(self.relevances) < PAGES:
            self.read(flying.popleft())
            if len(self.relevances) % REVISE_EVERY == 0:
                self.revise()
            for page in heapq.nlargest(IN_FLIGHT - len(flying), self.priorities, key=self.priorities.get):
                del self.priorities[page]
                self.requested.add(page)
                flying.append(page)
        return self.relevances

    def read(self, page):
        judge = self.model.observe if self.signals.learning else self.model.relevance
        self.relevances[page] = judge(self.articles[page].terms)
        for target in self.articles[page].links:
            if target not in self.requested:
                anchor = self.articles[target].title if self.signals.anchors else ""
                new = evidence(self.model, self.relevances[page], anchor, "", f"http://127.0.0.1/{target}")
                self.evidence[target] = merge(self.evidence[target], new) if target in self.evidence else new
                self.prioritise(target)

    def prioritise(self, page):
        informed = self.signals.parents
        self.priorities[page] = (
            priority(self.model, self.evidence[page], self.hub_of[page]) if informed else 0
        )

    def revise(self):
        if self.signals.hubs:
            edges = [(page, target) for page in self.relevances for target in self.articles[page].links]
            relevance = [self.relevances.get(page, 0) for page in range(len(self.articles))]
            hubs, _ = hits(*zip(*edges, strict=True), relevance)
            self.hub_of.clear()
            for page, target in edges:
                self.hub_of[target] = max(self.hub_of[target], hubs[page])
        for page in self.priorities:
            self.prioritise(page)


def load(folder):
    rows = list(read_rows(folder / "graph" / "wikispeedia.jsonl.xz"))
    numbers = {row["id"]: number for number, row in enumerate(rows)}
    articles = [
        Article(row["title"], row["text"], topic_terms(row["text"]), row["categories"], []) for row in rows
    ]
    linked = [
        replace(article, links=[numbers[link] for link in dict.fromkeys(row["links"]) if link in numbers])
        for article, row in zip(articles, rows, strict=True)
    ]
    return linked, [numbers[start] for start in STARTS]


def measure(articles, starts, topic, signals, seed):
    """The harvest rate, and the precision and recall of the cut at 0.5: means over the starts."""
    members = [article.text for article in articles if is_about(topic, article.categories)]
    draws, results = random.Random(seed), []
    for start in starts:
        model = TopicModel({topic: draws.sample(members, EXAMPLES)}, good=[topic])
        relevances = Crawl(articles, model, signals).run(start)
        wanted = {page for page in relevances if is_about(topic, articles[page].categories)}
        kept = {page for page, relevance in relevances.items() if relevance >= 0.5}
        right = len(wanted & kept)
        results.append(
            (len(wanted) / len(relevances), right / max(len(kept), 1), right / max(len(wanted), 1))
        )
    return [mean(column) for column in zip(*results, strict=True)]


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0, help="for drawing the examples")
    parser.add_argument("--only", choices=VARIANTS, help="one row of the table")
    arguments = parser.parse_args()
    articles, starts = load(arguments.data)
    print("| Signals |", " | ".join(TOPICS), "| Mean | Precision | Recall |")
    for name in [arguments.only] if arguments.only else VARIANTS:
        rows = [measure(articles, starts, topic, VARIANTS[name], arguments.seed) for topic in TOPICS]
        cells = [*(row[0] for row in rows), *map(mean, zip(*rows, strict=True))]
        print(f"| {name} |", " | ".join(f"{cell:.3f}" for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main()
