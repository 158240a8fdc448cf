"""scikit-learn against the reference. Run: python examples/sklearn_classifier.py"""

import warnings

from sklearn.linear_model import Perceptron
from sklearn.svm import LinearSVC

from exactperc.testing import conform


def trained(X, y, bias):
    model = Perceptron(fit_intercept=bias, shuffle=False, tol=None, max_iter=10_000).fit(X, y)
    return {"weights": model.coef_[0], "bias": model.intercept_[0]}


def separable(X, y, bias):
    """The usual shortcut: fit a nearly hard margin, and see whether any row is wrong."""
    model = LinearSVC(C=1e6, fit_intercept=bias, random_state=0).fit(X, y)
    return (model.decision_function(X) * y > 0).all()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(conform("perceptron-training", trained), conform("separability", separable), sep="\n\n")
