"""A figure as SVG text that can stand alone or sit inside a page."""

import re
from hashlib import sha256
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from matplotlib.axes import Axes

from exactperc.errors import InputError, quoted
from exactperc.plots.settings import default_settings
from exactperc.plots.style import figure_of

_REFERENCE = re.compile(r"(?<=#)[^)]+")
_POINTERS = ("href", "clip-path")


@default_settings()
def drawing(ax: Axes, description: str | None) -> Element:
    """Matplotlib's SVG of the whole figure, without its date or the style rule for `*`."""
    text = BytesIO()
    figure_of(ax).savefig(text, format="svg", dpi=150)
    root = ElementTree.fromstring(text.getvalue())
    for node in root.iter():
        node.tag, node.text, node.tail = _local(node.tag), (node.text or "").strip(), None
        node.attrib = {_local(key): _shortened(key, value) for key, value in node.items()}
    # Inside a page, that rule would restyle everything. The root's attributes do the same job.
    root[:] = [node for node in root if node.tag != "metadata" and node.find("style") is None]
    root.attrib |= {
        "xmlns": "http://www.w3.org/2000/svg",
        "role": "img",
        "aria-label": " ".join((description or ax.get_title() or "Figure").split()),
        "stroke-linejoin": "round",
        "style": "max-width:100%;height:auto",
    }
    return root


def serialized(root: Element, name: str | None) -> str:
    """The text of a drawing. Its ids, random in matplotlib, are numbered and start with `name`."""
    if name is not None and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
        raise InputError(f"name must be a letter, then letters, digits, - or _, not {quoted(name)}")
    pointers = [(node, key) for node in root.iter() for key in _POINTERS if key in node.attrib]
    pointers = [(node, key) for node, key in pointers if "#" in node.attrib[key]]
    numbers: dict[str, str] = {}
    for node, key in pointers:
        (target,) = _REFERENCE.findall(node.attrib[key])
        number = numbers.setdefault(target, f"\0{len(numbers)}")
        node.set(key, node.attrib[key].replace(target, number))
    for node in root.iter():
        if (target := node.attrib.pop("id", None)) in numbers:
            node.set("id", numbers[target])
    _flatten(root)
    text = ElementTree.tostring(root, encoding="unicode").replace(" />", "/>")
    return text.replace("\0", f"{name or 'f' + sha256(text.encode()).hexdigest()[:7]}-")


def _flatten(parent: Element) -> None:
    """Replace each group that has no attributes by its members."""
    for node in parent:
        _flatten(node)
    parent[:] = [
        member
        for node in parent
        for member in (node if node.tag == "g" and not node.attrib else [node])
    ]


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _shortened(key: str, value: str) -> str:
    """Lengths cut to a hundredth of a point, and no needless spaces."""
    if key == "style":
        return re.sub(r"([:;]) ", r"\1", value)
    if key in ("d", "x", "y") or (key == "transform" and "scale" not in value):
        value = re.sub(r"(\.\d\d)\d+(?![\de])", r"\1", " ".join(value.split()))
    return re.sub(r" ?([MLQCz]) ?", r"\1", value) if key == "d" else value
