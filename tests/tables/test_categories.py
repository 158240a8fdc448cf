"""Text and categories as indicators, in files and in frames; compared with pandas' own dummies."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import exactperc as ep
from exactperc.files.tables import as_table

TEXT = "colour,x,y\nred,1,a\nBlue,2,a\nred,3,b\ngreen,4,b\nBlue,5,b\n"


def dummies(frame, bias):
    parts = [pd.get_dummies(frame[[name]], prefix_sep="=", drop_first=bias) for name in frame]
    return pd.concat(parts, axis=1).astype(float)


@pytest.mark.parametrize("bias", [True, False])
def test_every_way_in_gives_the_dummies_of_pandas(read, bias):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "site": rng.choice(["north", "New York", "south, far", None], 200).tolist(),
            "dose": rng.choice([0.5, 2, 7.25, np.nan], 200),
            "band": rng.choice(["10-19", "20-29", "none"], 200),
            "y": rng.choice(["no", "yes"], 200),
        }
    )
    frame["site"] = frame["site"].str.lower()
    complete = frame.dropna()
    expected = dummies(complete.drop(columns="y"), bias)
    frame.to_parquet(parquet := io.BytesIO())
    frame.to_excel(workbook := io.BytesIO(), engine="openpyxl")
    files = [
        frame.to_csv(),
        frame.to_csv(sep=";", decimal=","),
        parquet.getvalue(),
        workbook.getvalue(),
    ]
    tables = [as_table(*read(file, drop_missing=True), bias=bias) for file in files]
    frames = [
        frame,
        pa.Table.from_pandas(frame),
        pl.from_pandas(frame),
        pl.from_pandas(frame).lazy(),
    ]
    tables += [as_table(each, "y", bias=bias, drop_missing=True) for each in frames]
    tables.append(as_table(frame.iloc[:, :3], frame["y"], bias=bias, drop_missing=True))
    tables.append(ep.read_table(frame, drop_missing=True).for_model(bias))
    for table in tables:
        assert table.columns == tuple(expected)
        assert np.asarray(table.points).tolist() == expected.to_numpy().tolist()
        assert list(table.labels) == list(complete["y"])
    assert tables[-1].index == list(complete.index)


def test_the_result_says_how(read):
    table = read(TEXT).for_model(bias=True)
    assert table.columns == ("colour=green", "colour=red", "x")
    assert table.to_json()["encoded"] == [
        {"column": "colour", "levels": ["Blue", "green", "red"], "reference": "Blue"}
    ]
    assert table.summary()["encoded"] == "colour: indicators of green, red, against Blue"
    assert as_table(table, bias=True).columns == table.columns


def test_any_column_can_be_encoded(read):
    table = read("dose,y\n10,a\n9,a\n9.0,b\n2,b\n", categorical="dose")
    assert table.columns == ("dose=2", "dose=9", "dose=10")
    assert as_table([[10, 1], [9, 2]], [0, 1], bias=True, categorical=1).columns[0] == "column 1=10"


@pytest.mark.parametrize(
    "text",
    [
        "y,x,z\na,1,5\na,2,6\nb,3,7\nb,4,8\n",
        "y,x,smoker\na,1,0\na,2,1\nb,3,0\nb,4,1\n",
        "colour,male,y\nr,0,a\nr,1,a\ng,0,b\nb,1,b\ng,0,b\n",
    ],
)
def test_an_outcome_is_never_encoded_by_mistake(read, text):
    with pytest.raises(ep.InputError, match="--label"):
        read(text)
    assert read(text, label="y").label == "y"
    with pytest.raises(ep.InputError, match="not a finite number"):
        read(text, label=None)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["low", "low", "3"], "not a finite number"),
        (["low"] * 200 + ["3"], r"row 201 .*'3' is a number"),
        (["2024-01-31"] * 3, "is a date"),
        (["31 Jan 2024"] * 3, "is a date"),
        (["May-24"] * 3, "is a date"),
        (["$5"] * 3, "not a finite number"),
        (["Ann", "Bo", "Cy", "Di", "Di"], "mostly values that occur once"),
        (["low", "low", ""], "row 3 .*missing"),
    ],
)
def test_what_is_not_encoded_unasked(read, cells, message):
    text = "c,x,y\n" + "".join(f"{cell},{i},{i % 2}\n" for i, cell in enumerate(cells))
    with pytest.raises(ep.InputError, match=message):
        read(text, label="y")
    assert read(text, label="y", categorical="c", drop_missing=True).points.categories


def test_a_table_of_text_alone(read):
    text = "Our survey\n\ntown,size,y\n" + "New York,big,a\nRome,small,b\nRome,big,a\n" * 2
    table = read(text, header=True, label="y")
    assert table.columns == ("town=New York", "town=Rome", "size=big", "size=small")
    assert len(read("r;a\nr;b\ng;a\ng;b\n", header=False, label=2).points) == 4


def test_only_separable_encodes_unasked(run):
    assert "colour=red" in run("separable", "-", "--json", stdin=TEXT.encode()).json["columns"]
    assert "--categorical 1" in run("train", "-", stdin=TEXT.encode()).err
    assert run("train", "-", "--categorical", 1, "--json", stdin=TEXT.encode()).json["encoded"]


def test_too_many_indicators(read, monkeypatch):
    monkeypatch.setattr("exactperc.limits.COLUMNS", 3)
    with pytest.raises(ep.LimitError, match="one column for each category"):
        read(TEXT)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"c": pd.Categorical([3, 1, None, 3], [7, 3, 1])}),
        pl.DataFrame({"c": pl.Series(["3", "1", None, "3"], dtype=pl.Enum(["7", "3", "1"]))}),
        pa.table({"c": pa.DictionaryArray.from_arrays([1, 2, None, 1], [7, 3, 1], ordered=True)}),
    ],
)
def test_categories_keep_their_order_and_their_nulls(frame):
    with pytest.raises(ep.InputError, match=r"row 2, .*missing.*drop_missing=True"):
        as_table(frame, [0, 1, 0, 1], bias=True)
    table = as_table(frame, [0, 1, 0, 1], bias=True, drop_missing=True)
    assert (table.columns, list(table.points)) == (("c=1",), [[0], [1], [0]])


def test_a_frame_keeps_its_numbers_and_its_index():
    frame = pd.DataFrame({"n": pd.array([2**62 + 1, None, 3, 4]), "t": ["0.1", "1", "?", "2"]})
    frame.index = list("pqrs")
    y = pd.Categorical(["high", "low", "low", "low"], ["low", "high"], ordered=True)
    with pytest.raises(ep.InputError, match=r"row 'q', column 1 \('n'\)"):
        as_table(frame, y, bias=True)
    table = as_table(frame, y, bias=True, drop_missing=True)
    assert list(table.points) == [[2**62 + 1, Decimal("0.1")], [4, 2]]
    assert (table.index, table.dropped.tolist()) == (["p", "s"], [1, 2])
    assert ep.separate(*table, bias=True).labelling.positive == "high"


def test_labels_beside_a_frame_are_compared_as_numbers():
    table = as_table(pd.DataFrame({"x": [1, 2, 3]}), ["9", "10", "9.0"], bias=True)
    assert ep.separate(*table, bias=True).labelling.signs.tolist() == [-1, 1, -1]


def test_names_that_repeat():
    arrow = pa.table([[1], [2], [3]], names=["x", "x", "bias"])
    table = as_table(arrow, [1], bias=True)
    assert (table.columns, list(table.points)) == (("x", "x.1", "bias.1"), [[1, 2, 3]])


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (pl.DataFrame({"a": [[1], [2]]}), {}, "column 1.*not a finite number"),
        (pl.DataFrame({"a": [{"b": 1}] * 2}), {"categorical": "a"}, "one number or word"),
        (pl.LazyFrame({"a": [1, 2]}).select("b"), {}, "lazy frame X failed"),
        (pa.table({"a": [datetime.date(2024, 1, 2)] * 2}), {}, "holds dates"),
        (pd.DataFrame({"a": ["120/80", "150/100"]}), {}, "fractions=True"),
        (pd.DataFrame({"a": [1, "x"]}), {}, "categorical='a'"),
        (pd.DataFrame({"a": [1, None]}), {"drop_missing": True}, "whole class"),
        (pd.DataFrame(np.eye(2)), {"categorical": 1}, "name or its number"),
    ],
)
def test_frames_that_are_refused(X, options, message):
    with pytest.raises(ep.InputError, match=message):
        as_table(X, [0, 1], bias=True, **options)
