"""What the prose around a formula says about it. Only English is understood."""

import re
from typing import Literal

from exactperc.auditing.meaning.scope import Scope
from exactperc.auditing.sentences import Chain, Sentence

# supposed: for this sentence only. assumed: from here on. concluded: said to follow.
Role = Literal["supposed", "assumed", "concluded", "stated"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\\\w])(?:{pattern})\b", re.IGNORECASE)


_CUES: dict[Role, re.Pattern[str]] = {
    "supposed": _words(
        r"if|iff|when|whenever|unless|until|provided|whether|as long as|such that|subject to"
        r"|s\.\s?t|solv(?:e|es|ing)|requir\w+|satisf\w+|need|want|demand\w*|impos\w+|ensure\w*"
        r"|(?:for|at|case|while|below|above|near|around|beyond|on|of|boundary|line|point)"
        r"(?: (?:all|any|every|each|some|fixed|real|integers?|large|small|positive|the case))*"
        r"(?=[\s,*_$]*$)"
    ),
    "assumed": _words(
        r"let|letting|suppos\w+|assum\w+|set|setting|take|taking|fix|hold|put|putting|defin\w+"
        r"|choos\w+|pick|consider|given(?! by)|where|with|initial\w*|denot\w+|write|writing|say"
        r"|substitut\w+|plug\w*|constraints?|conditions?"
    ),
    "concluded": _words(
        r"(?:then|so|thus|hence|therefore)(?: (?:\w+ ){0,4}(?:is|are|have))?"
        r"|gives?|giving|yields?|get|obtain|follows|implies|becomes?"
    ),
    "stated": _words(
        "given by|is|are|have|find|see|equals|show|prove|verify|since|because|recall|note|identity"
    ),
}
_DENIAL = _words(
    r"false|wrong|incorrect\w*|mistak\w+|erroneous\w*|fallac\w+|absurd\w*|contradict\w+|nonsense"
    r"|impossible|disprove|tempting|naive\w*|misconception|counterexample|invalid|never|cannot"
    r"|(?:not|\w+n.t) (?:\w+ ){0,2}(?:true|hold|valid|correct|follow|case|write|have|conclude)"
    r"|no (?:\w+ )?(?:solutions?|roots?)|fails?|modulo|mod|modular|binary (?:addition|arithmetic)"
    r"|in base|floating|overflow\w*|boolean|xor"
)
_SOLVING = _words(
    r"solv\w+|solutions?|roots?|equat\w+|conditions?|constraints?|unknowns?|find"
    r"|fixed.points?|stationary|equilibri\w+|critical|intersect\w*|rearrang\w+|both sides"
    r"|boundary|frontier|hyperplane"
)
_RESTRICTION = _words(
    r"even|odd|prime|small|large|enough|sufficiently|symmetric|orthogonal|orthonormal|unit"
    r"|normali[sz]ed|one.hot|binary|independent|complex|commut\w+|operators?|group|ring|field of"
    r"|degrees|approximat\w+|first.order|leading|neglect\w*|ignor\w+|drop\w*|up to|constant factor"
)
_UNIVERSAL = _words(r"for (?:all|every|any|each)|always|identity|identically|inequality|bound")
_COVER = re.compile(r"\bCover(?:\W+s\b|,? \(?1965|\W(?:count|theorem|func))|[Dd]ichotomies")
_MENTION = re.compile(r"\$[^$]*\$")
_LONGEST_CLAUSE = 400  # characters
_WORDS_TO_TELL_A_LANGUAGE = 50
_ENGLISH = _words("the|and|is|of|we|for|that|with|let")


def role(chain: Chain, previous: Role | None, *, is_simple: bool) -> Role:
    """From the last cue in its clause. One that is only listed after another shares its role."""
    before = _MENTION.sub("$", chain.before)[-_LONGEST_CLAUSE:]
    if previous and re.fullmatch(r"[\s,$]*(?:(?:and|or)[\s,$]*)?", before):
        is_listed = is_simple or re.match(r"\s*(and|or)", before) or previous != "supposed"
        return previous if is_listed else "concluded"
    # A comma ends a clause, unless it is one in a list of symbols, as in "for a, b > 0".
    clause = re.split(r"(?<!\$)\s*[,;]|[,;](?=\s*[a-z]{2})", re.sub(r"\$\s+,", "$,", before))[-1]
    if not is_simple and clause.rstrip().endswith(","):
        clause = ""
    found = [(cue, name) for name, cues in _CUES.items() for cue in cues.finditer(clause)]
    if found:
        last = max(found, key=lambda pair: (pair[0].end(), -pair[0].start()))[1]
        return "concluded" if (last, previous) == ("stated", "supposed") else last
    return "concluded" if previous == "supposed" and "," in before else "stated"


def is_denied(sentence: Sentence) -> bool:
    """Whether the text itself questions the formula, or works in another arithmetic."""
    text = _context(sentence)
    return bool(_DENIAL.search(text)) or "?" in text


def is_about_solving(sentence: Sentence) -> bool:
    return bool(_SOLVING.search(_context(sentence)))


def restriction(sentence: Sentence) -> str:
    """A word that may limit the symbols in a way that no formula states."""
    return found[0] if (found := _RESTRICTION.search(_context(sentence))) else ""


def is_universal(sentence: Sentence) -> bool:
    return bool(_UNIVERSAL.search(_context(sentence)))


def _context(sentence: Sentence) -> str:
    """A formula that stands alone, as in a list, takes its sense from the sentence before."""
    has_words = len(re.findall(r"(?<![\\$])\b[a-z]{3,}", sentence.prose)) > 2
    return sentence.prose if has_words else f"{sentence.lead_in} {sentence.prose}"


def general_doubt(prose: str) -> str:
    """Why no formula of the document can be refuted by its form alone."""
    words = len(re.findall(r"[^\W\d_]{3,}", prose))
    if words > _WORDS_TO_TELL_A_LANGUAGE and len(_ENGLISH.findall(prose)) < words / 25:
        return "the prose around it is not in English"
    return ""


def scope_for(prose: str) -> Scope:
    """The conventions for which a document's prose gives reason."""
    return Scope(
        counts_dichotomies=bool(_COVER.search(prose)),
        has_sigmoid=bool(_words("sigmoids?|logistic").search(prose)),
        has_distributions=bool(_words(r"one.hot|probabilit\w+|distributions?").search(prose)),
        implies_sums=bool(
            _words("Einstein (?:notation|summation)|summation convention").search(prose)
        ),
    )


def described(sentence: Sentence, kind: str) -> list[str]:
    """The lone symbols that the prose calls by a noun or an adjective, as in "a matrix A"."""
    symbols = r"((?:\$\w+\$[\s,]*(?:and\s+)?)+)"
    patterns = (
        rf"(?<![\w-])(?:{kind})\s+(?:(?:real|numbers?|integers?|constants?|reals)\s+)*{symbols}",
        rf"{symbols}(?:is|are|be)\s+(?:(?:an?|the|any|two)\s+)?(?:[\w-]+\s+)?(?<![\w-])(?:{kind})\b",
    )
    groups = (found[1] for p in patterns for found in re.finditer(p, sentence.prose, re.IGNORECASE))
    return [name for group in groups for name in re.findall(r"\$(\w+)\$", group)]
