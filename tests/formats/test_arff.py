"""Weka's format."""

import random

import pytest
from tables import batches, cells

import fenlei
from fenlei.core.errors import InputError
from fenlei.formats import arff

HEAD = """% a comment
@RELATION 'a test'
@attribute 'wind speed' REAL
@attribute outlook{sunny, 'light rain' ,"?"} % another
@Attribute note string
@attribute day date "yyyy-MM-dd"

@attribute play {yes,no}
@data
"""
NAMES = ("wind speed", "outlook", "note", "day", "play")


@pytest.fixture
def save(tmp_path):
    def write(text):
        (tmp_path / "a.arff").write_bytes(text.encode())
        return tmp_path / "a.arff"

    return write


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_dense_rows(save, newline):
    rows = "1.5, 'light rain', 'it\\'s 5%,\\n{湿}', 2026-01-02, no % why\n%\n?,'?',\"\",?,yes\n3\tsunny\tdon't\t?\t?"
    path = save((HEAD + rows).replace("\n", newline))
    assert cells(path) == [
        NAMES,
        ("1.5", "light rain", "it's 5%,\n{湿}", "2026-01-02", "no"),
        (None, "?", "", None, "yes"),
        ("3", "sunny", "don't", None, None),
    ]
    (records,) = batches(path)
    assert records.table["play"].chunk(0).dictionary.to_pylist() == ["yes", "no"]
    assert records.roles == {"wind speed": "number", "play": "label"}


def test_bare_rows(save):
    assert cells(save(HEAD + "1,sunny,NA,?,no\n?,?,\\n,x,yes"))[1:] == [
        ("1", "sunny", "NA", None, "no"),
        (None, None, "\\n", "x", "yes"),
    ]


def test_sparse_rows_mean_zero_and_the_first_value(save):
    path = save(HEAD + "{}\n{0 2, 4 no}\n{4 no,1 ?,2 'a b'}, {3}\n")
    assert cells(path)[1:] == [
        ("0", "sunny", "", "", "yes"),
        ("2", "sunny", "", "", "no"),
        ("0", None, "a b", "", "no"),
    ]
    assert "weights" in str(batches(path)[0].notes[0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "1,sunny,a,?,maybe", "line 10: 'maybe' is not a declared value of 'play'"),
        (HEAD + "1,sunny,a,?,no\n1,sunny,,?,no", "line 11: it has 4 values for 5 attributes"),
        (HEAD + "1,sunny,'a,?,no", "line 10: a quote is never closed"),
        (HEAD + "1,sunny,a,?,'no\\'", "never closed"),
        (HEAD + "{5 1}", "index from 0 to 4"),
        (HEAD + "{0 1, 0 2}", "at most once"),
        (HEAD + "{² 1}", "sparse row"),
        (HEAD + "{0 1", "sparse row"),
        (HEAD + "{", "sparse row"),
        (HEAD + "1,sunny,a,?,no\n1,sunny,a,?,", "line 11: it has 4 values"),
        (HEAD + ",\n, % none", "holds no rows"),
        (HEAD, "holds no rows"),
        ("", "no @data"),
        ("a,b\n1,2", "line 1: expected @attribute"),
        ("@data\n1", "no @attribute"),
        ("@attribute a\n@data", "needs a name and a type"),
        ("@attribute a {}\n@data", "pair of braces"),
        ("@attribute a {x,\ny}\n@data", "pair of braces"),
        ("@attribute a relational\n@data", "cannot be read"),
        ("@attribute a real\n@attribute a real\n@data", "declared twice"),
    ],
)
def test_faults_name_the_line(save, text, message):
    with pytest.raises(InputError, match=message):
        cells(save(text))


def test_the_last_attribute_is_the_label_unless_another_is_named(save):
    path = save("@attribute a {x,y}\n@attribute class real\n@attribute b {p,q}\n@data\nx,1,p\ny,2,q\n")
    assert fenlei.train(path, method="bayes").classes == ("p", "q")
    assert fenlei.train(path, method="bayes", label="a").summary["columns"]["b"] == "category"


@pytest.mark.parametrize("seed", range(10))
def test_dense_and_sparse_spellings_of_any_table_agree(save, monkeypatch, seed):
    def quoted(cell):
        if cell is None or cell.isalnum():
            return cell or "?"
        return "'" + cell.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"

    monkeypatch.setattr(arff, "BATCH_BYTES", 50)
    rng = random.Random(seed)
    words = list(dict.fromkeys("".join(rng.choices("a字 ,'\"\\%{}?\n", k=rng.randrange(4))) for _ in range(9)))
    rows = [(rng.choice(["0", "7", None]), rng.choice(words), rng.choice([*words, None])) for _ in range(40)]
    head = f"@attribute n real\n@attribute s string\n@attribute c {{{','.join(map(quoted, words))}}}\n@data\n"
    dense = (",".join(map(quoted, row)) for row in rows)
    omitted = ("0", "", words[0])
    sparse = (
        "{" + ",".join(f"{at} {quoted(cell)}" for at, cell in enumerate(row) if cell != omitted[at]) + "}"
        for row in rows
    )
    for body in (dense, sparse):
        assert cells(save(head + "\n".join(body)), encoding="utf-8")[1:] == rows
