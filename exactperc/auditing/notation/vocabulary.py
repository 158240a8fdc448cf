"""The commands and words of LaTeX mathematics that are understood, each under one spelling."""

import unicodedata


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _spelt(spellings: dict[str, str]) -> dict[str, str]:
    return {other: plain for plain, others in spellings.items() for other in others.split()}


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
LETTERS = {
    **{f"\\{name}": name for name in f"{_GREEK} {_GREEK.title()} ell hbar".split()},
    **{f"\\var{name}": f"var{name}" for name in ("epsilon", "theta", "phi", "rho", "sigma")},
    **{
        unicodedata.lookup(f"GREEK {case} LETTER {name.replace('lambda', 'lamda')}"): spelt
        for name in _GREEK.split()
        for case, spelt in (("SMALL", name), ("CAPITAL", name.title()))
    },
    "\N{SCRIPT SMALL L}": "ell",
}
SPELLINGS = _spelt(
    {
        "<=": r"\le \leq \leqslant \leqq ≤",
        ">=": r"\ge \geq \geqslant \geqq ≥",
        "<": r"\lt",
        ">": r"\gt",
        "!=": r"\ne \neq ≠",
        "~=": r"\approx \simeq \approxeq ≈ ≃",
        ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq ≔",
        "=:": r"\eqqcolon",
        r"\leftarrow": r"\gets \longleftarrow ←",
        r"\to": r"\rightarrow \longrightarrow →",
        r"\implies": r"\Rightarrow \Longrightarrow \therefore ⇒",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow \Leftarrow \impliedby ⇔",
        r"\cdot": r"\cdotp \bullet · ⋅",
        r"\times": "\N{MULTIPLICATION SIGN}",
        "*": r"\ast \star",
        "/": r"\div ÷",
        "-": "\N{MINUS SIGN} \N{EN DASH}",
        "'": r"\prime " + "\N{RIGHT SINGLE QUOTATION MARK} \N{PRIME}",
        "|": r"\vert \lvert \rvert \mid",
        r"\|": r"\Vert \lVert \rVert \parallel ‖",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        ":": r"\colon",
        "_": r"\_",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \vdots \ddots …",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\top": r"\intercal",
        r"\quad": r"\qquad \hfill",
        r"\\": r"\cr \newline",
        r"\partial": "∂",
        r"\nabla": "∇",
        r"\sum": "∑",
        r"\infty": "∞",
        r"\in": "∈",
        r"\pm": "±",
    }
)
COMPARISONS = frozenset(["=", "<", "<=", ">", ">=", "!="])
RELATIONS = {*COMPARISONS, "~=", ":=", "=:"} | _commands(
    "equiv sim propto in notin to mapsto leftarrow ll gg cong subset subseteq supset supseteq "
    "succ succeq prec preceq lesssim gtrsim asymp perp"
)
OPERATORS = {"+", "-", "*", "/"} | _commands("cdot times odot circ pm mp")
OPENING = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle"}
CLOSING = frozenset(OPENING.values())

SPACES = {"~", "\\ ", "\\\n", r"\,", r"\;", r"\:", r"\!", r"\>", "$"} | _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag thinspace enspace space "
    "small large Large LARGE huge Huge normalsize footnotesize scriptsize rm it cal sf qedhere "
    "allowbreak relax hline strut mathstrut xspace"
)
SIZES = _commands(
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm Bigm"
)
DROPPED_WITH_ARGUMENT = _commands(
    "label tag hspace vspace phantom vphantom hphantom color textcolor"
)
TRANSPARENT = _commands("boxed mathop mathrel mathbin ensuremath smash cancel lefteqn underline")
BOLD = _commands("mathbf boldsymbol bm pmb vec bold mathbfit overrightarrow")
UPRIGHT = _commands("mathrm operatorname mathit mathsf mathtt")
TEXT = _commands("text textrm textit textbf textsf texttt textnormal mbox hbox intertext emph")
ACCENTS = _spelt(
    {
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline",
        "tilde": r"\tilde \widetilde",
        "dot": r"\dot",
        "ddot": r"\ddot",
        "check": r"\check",
        "cal": r"\mathcal \mathscr",
        "bb": r"\mathbb \mathbbm \mathds \Bbb",
        "frak": r"\mathfrak",
    }
)
ARGUMENTS = {"^": 1, "_": 1, r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\pmod": 1}
MATRICES = frozenset(["matrix", "pmatrix", "bmatrix", "smallmatrix"])

FUNCTIONS = _spelt(
    {
        **{name: name for name in "exp sinh cosh tanh sin cos tan cot sec csc coth sech".split()},  # noqa: SIM905
        **{name: name for name in ("erf", "erfc", "max", "min", "log", "ln", "sqrt", "abs")},
        "sign": "sign sgn",
        "sigmoid": "sigmoid Sigmoid sigm logistic expit",
        "asin": "arcsin",
        "acos": "arccos",
        "atan": "arctan",
        "atanh": "artanh arctanh atanh",
        "relu": "relu ReLU Relu RELU",
        "softplus": "softplus Softplus",
        "logit": "logit",
        "softmax": "softmax Softmax",
        "trace": "tr Tr trace",
    }
)
# Text in a formula that starts with one of these stands between formulas, and is no symbol.
CONNECTIVES = (
    "and|or|where|with|for|if|when|whenever|since|so|then|thus|hence|therefore|as|by|because|iff"
    r"|otherwise|else|such|subject|s\.\s?t|i\.\s?e|e\.\s?g|at|given|provided|using|from|but|which"
    "|let|is|are|implies|gives|while|unless"
)


def in_latex(name: str) -> str:
    """A name such as y_hat, as its author would type it."""
    letter, _, label = name.partition("_")
    letter = f"\\{letter}" if f"\\{letter}" in LETTERS else letter
    commands = [command for command, accent in ACCENTS.items() if accent == label]
    if commands:
        return f"{commands[0]}{{{letter}}}"
    return f"{letter}_{{{label}}}" if label else letter
