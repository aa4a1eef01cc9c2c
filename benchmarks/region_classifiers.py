"""Velloso and Dorneles's comparison of classifiers on their labelled regions, in ten folds."""

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_svmlight_file
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.datasets import argument_parser

_ANGLE = 4  # the file's one column that is not among the paper's six features


def classifiers() -> list[tuple[str, object, float]]:
    """Each with the F-score that the paper reports for it on the full set."""
    single = [
        ("logistic regression", LogisticRegression(), 0.900),
        ("Gaussian naive Bayes", GaussianNB(), 0.893),
        ("nearest neighbours", KNeighborsClassifier(), 0.901),
        ("support vector machine", CalibratedClassifierCV(SVC(), ensemble=False), 0.908),
        ("extra trees", ExtraTreesClassifier(random_state=0), 0.886),
        ("gradient boosting", GradientBoostingClassifier(random_state=0), 0.896),
    ]
    members = [(name, model) for name, model, _ in single]
    return [
        *single,
        ("voting", VotingClassifier(members, voting="soft"), 0.915),
        ("stacking", StackingClassifier(members, LogisticRegression()), 0.909),
    ]


def main() -> None:
    folder = argument_parser(__doc__).parse_args().data
    sparse, signs = load_svmlight_file(folder / "records" / "regions.svmlight")
    rows, is_content = np.delete(sparse.toarray(), _ANGLE, axis=1), signs > 0
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    print(f"{'':24} precision recall accuracy     F  paper's F")
    for name, model, reported in classifiers():
        predicted = cross_val_predict(make_pipeline(StandardScaler(), model), rows, is_content, cv=folds)
        precision, recall, f_score, _ = precision_recall_fscore_support(
            is_content, predicted, average="binary"
        )
        accuracy = accuracy_score(is_content, predicted)
        print(f"{name:24} {precision:9.3f} {recall:6.3f} {accuracy:8.3f} {f_score:5.3f} {reported:10.3f}")


if __name__ == "__main__":
    main()
