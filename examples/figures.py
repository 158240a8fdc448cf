"""Draw the figures for a lecture: `python examples/figures.py [FOLDER]`."""

import sys
from pathlib import Path

import numpy as np

import exactperc as ep
from exactperc import plots

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "figures")
folder.mkdir(parents=True, exist_ok=True)

# Points labelled by the line 2 x1 - 3 x2 + 1 = 0, and none of them very near it.
teacher = [2, -3, 1]
X = np.random.default_rng(7).uniform(-2, 2, (40, 2))
fields = X @ teacher[:2] + teacher[2]
X, y = X[abs(fields) > 0.3], np.sign(fields[abs(fields) > 0.3])
training = ep.train(X, y, bias=True, teacher=teacher)
square, xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]

figures = {
    "arcs-2.svg": plots.plot_arcs(ep.arcs("0,50", "+-")),
    "arcs-3.svg": plots.plot_arcs(ep.arcs("0,50,110", "++-")),
    "arcs-4.svg": plots.plot_arcs(ep.arcs("0,50,110,150", "++--")),
    "realizability.svg": plots.plot_realizability(),
    "collapse.svg": plots.plot_collapse(),
    "margin.svg": plots.plot_separation(X, y, ep.max_margin(X, y, bias=True)),
    "xor.svg": plots.plot_separation(square, xor, ep.separate(square, xor, bias=True)),
    "training.gif": plots.animate_training(X, y, training),
}
for name, figure in figures.items():
    plots.save(figure, folder / name)
    print(folder / name)
