"""Precision and recall of the speakers on the labelled sentences, by words, in folds split by judgment."""

from collections import Counter

from benchmarks.datasets import argument_parser
from benchmarks.training.folds import FOLDS
from benchmarks.training.speakers import fit, load
from webmine.pages.judgments.speakers import attribute

ROLES = {"counsel": "argument", "lower court": "lower court", "ruling": "ruling"}


def main():
    judgments = load(argument_parser(__doc__).parse_args().data)
    words = Counter()  # by the role found and the true one
    for fold in range(FOLDS):
        model = fit(each for number, each in enumerate(judgments) if number % FOLDS != fold)
        for sentences, roles in judgments[fold::FOLDS]:
            attribute(sentences, model)
            for sentence, role in zip(sentences, roles, strict=True):
                words[ROLES.get(sentence.speaker), role] += len(sentence.text.split())
    print("| Speaker | Precision | Recall | The wrong ones are most often |")
    for speakers in (["counsel", "lower court"], *([speaker] for speaker in ROLES)):
        wanted = [ROLES[speaker] for speaker in speakers]
        right = sum(words[role, role] for role in wanted)
        found = Counter({pair: count for pair, count in words.items() if pair[0] in wanted})
        true = sum(count for (_, role), count in words.items() if role in wanted)
        (_, role), wrong = next(each for each in found.most_common() if each[0][0] != each[0][1])
        figures = f"{right / found.total():.3f} | {right / true:.3f} | {role}: {wrong / found.total():.3f}"
        print(f"| {' and '.join(speakers)} | {figures} |")


if __name__ == "__main__":
    main()
