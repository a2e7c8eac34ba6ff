"""Estimate the weights in src/detect/confidence.rs, on the tuning half of the labelled sets.

    python -m benches.calibrate_detector

Sentences in languages left out of training are the examples of what the model does not know.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

import ngramfast as nf
from benches import language_sets as sets
from benches.detection_accuracy import left_out

# How much each set counts. The last is the sentences in unknown languages.
SETS = dict(zip([*sets.LINGUA, sets.FLORES, "tatoeba"], [1, 0.7, 0.7, 1, 0.3], strict=True))
UNKNOWN = 0.25

Floats = NDArray[np.float64]


def examples(detector: nf.Detector, rows: sets.Rows) -> list[list[float]]:
    """For each text: whether the answer is right, its share of the scores, and its features."""
    labels = {label for label, _ in rows}
    found = ((label, detector._features(text)) for label, text in rows)
    return [[sets.is_right(it[0], label, labels), it[1], *it[2]] for label, it in found if it]


def main() -> None:
    detector, parts = nf.Detector(), []
    for name, weight in SETS.items():
        parts.append((weight, examples(detector, sets.known(name, detector, tuning=True))))
    unknown = [row for fold in left_out(tuning=True) for row in examples(*fold)]
    parts.append((UNKNOWN, [[0, *row[1:]] for row in unknown]))
    table = np.array([row for _, rows in parts for row in rows], float)
    mass = np.concatenate([np.full(len(rows), weight / len(rows)) for weight, rows in parts])
    right, share, features = table[:, 0], table[:, 1], table[:, 2:]

    def loss(weights: Floats) -> tuple[float, Floats]:
        known = 1 / (1 + np.exp(-np.clip(features @ weights, -30, 30)))
        confidence = np.clip(known * share, 1e-9, 1 - 1e-6)
        log_loss = -mass @ np.log(np.where(right, confidence, 1 - confidence))
        slope = np.where(right, -1, confidence / (1 - confidence)) * (1 - known) * mass
        return log_loss + 1e-5 * weights @ weights, features.T @ slope + 2e-5 * weights

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B")
    print(np.round(fitted.x, 2).tolist())


if __name__ == "__main__":
    main()
