import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

import exactperc as ep

RIGHT, WRONG, UNREAD = "$2(x + 1) = 2x + 2$", "$2 + 2 = 5$", r"$\det A + 1 = 2 \det B$"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def write(*paragraphs, name="notes.md"):
        Path(name).write_text("\n\n".join(paragraphs), encoding="utf-8")
        return name

    return write


@pytest.mark.parametrize(
    ("text", "status", "strict"), [(RIGHT, 0, 0), (WRONG, 1, 1), (UNREAD, 0, 3), ("", 0, 0)]
)
def test_exit_status(run, file, text, status, strict):
    assert run("audit", file(text)).status == status
    assert run("audit", file(text), "--strict").status == strict


def test_the_last_line_counts_what_was_not_checked(run, file):
    done = run("audit", file(RIGHT, "$a = 2b$", UNREAD), file(WRONG, name="b.md"), "--brief")
    assert done.out.splitlines()[0] == "b.md:1: refuted: 2 + 2 = 5"
    assert done.out.splitlines()[-1] == (
        "1 verified, 1 refuted; not checked: 0 undecided, 1 unread, 1 definition, 0 conditions"
    )


def test_json_holds_what_claim_needs_to_give_the_same_verdict(run, file):
    name = file(r"Let $a = \tanh x$. Then $\frac{da}{dx} = 1 - a$.")
    report = run("audit", name, "--json").json
    assert report == ep.audit(name).to_json() and report["ok"] is False
    found = report["formulas"][1]
    assert (found["file"], found["line"], found["status"]) == (name, 1, "refuted")
    options = {key: found[key] for key in ("given", "let", "integer", "real")}
    assert ep.claim(found["read_as"], **options).counterexample == found["counterexample"]


def test_annotations_for_github_are_escaped(run, file, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    first = run("audit", file(RIGHT, r"$50\% = 1/3$", name="a,b.md")).out.splitlines()[0]
    assert first.startswith(r"::error file=a%2Cb.md,line=3,title=Formula refuted::a,b.md:3: 50\%25")
    assert "%0Aread as: " in first


def test_the_page_shows_formulas_and_keeps_text_as_text(run, file):
    hostile = r"$\text{<script>alert(1)</script>} + \href{javascript:x}{y} = 1$"
    assert run("audit", file(WRONG, hostile, name="<b>.md"), "--html", "out.html").status == 1
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.feed(Path("out.html").read_text(encoding="utf-8"))
    assert tags.count("math") == 2 and not {"script", "href", "b"} & set(tags)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.md", "\n<!-- exactperc: assume x -->", "a.md:2: the comment 'assume x' is not"),
        ("a.md", "<!-- exactperc: let $x + y = 2$ -->", "a.md:1: the comment"),
        ("a.ipynb", "{", "a.ipynb is not usable JSON"),
        ("a.ipynb", "[]", "no list of cells"),
        ("a.ipynb", json.dumps({"cells": [{"source": 1}]}), "cell 1: its source is not text"),
        ("a.pdf", "%PDF-1.4", "is not Markdown, plain text, LaTeX or a notebook"),
        ("a.tex", "{" * 5000, "nested too deeply"),
    ],
)
def test_bad_input_gets_one_line(run, file, name, text, message):
    done = run("audit", file(text, name=name))
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_the_page_never_replaces_a_document(run, file):
    assert run("audit", file(RIGHT), "--html", "./notes.md").status == 2
    assert Path("notes.md").read_text() == RIGHT


def test_the_hook_runs_a_real_command(run, file):
    hook = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    arguments = hook.split("entry: exactperc ")[1].splitlines()[0].split()
    assert run(*arguments, file(WRONG)).status == 1
