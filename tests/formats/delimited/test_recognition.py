"""Text files that are known by their content: fastText, a label and a space, Orange and Annif."""

import pytest
from tables import ROWS, batches, cells, lines

import fenlei

TOPICS = ("交通", "供水", "噪声")


def columns(path, **options):
    (records,) = batches(path, **options)
    return records.table.to_pydict()


@pytest.mark.parametrize("name", ["fasttext-comma/glued.txt", "fasttext-comma/several.txt", "orange-tab/corpus.tab"])
def test_three_classes_in_48_rows(samples, name):
    model = fenlei.train(samples / name, method="bayes")
    assert (model.classes, model.summary["rows"]) == (TOPICS, 48)


@pytest.mark.parametrize(
    ("text", "labels", "texts"),
    [
        ("__label__a,late goal\n__label__b，rain\n", ["a", "b"], ["late goal", "rain"]),
        ("__label__a,__label__b both\n__label__b, one\n", [["a", "b"], ["b"]], ["both", "one"]),
        ("__label__a,b both\n__label__b one\n", [["a", "b"], ["b"]], ["both", "one"]),
        ("__label__a,x t\n__label__b,y t\n" * 2, ["a,x", "b,y"] * 2, ["t"] * 4),
    ],
)
def test_commas_after_fasttext_labels(save, text, labels, texts):
    assert columns(save(text, "a.txt")) == {"label": labels, "text": texts}


def test_the_first_word_is_the_label(samples, save):
    found = columns(samples / "label-space-text/a.train")
    assert found["label"] == list("2020020") and found["text"][-1] == "我家 楼下 水管 又 漏 了"
    assert cells(save(lines((row[:0:-1] for row in ROWS), " "), "a.txt"))[1:] == [row[:0:-1] for row in ROWS]
    english = [("spam", "Win a prize, now"), ("ham", "see you at six"), ("ham", "ok"), ("spam", "Free tickets")]
    assert cells(save(lines([("label", "text"), *english], " "), "a.txt")) == [("label", "text"), *english]


@pytest.mark.parametrize(
    "texts",
    [
        ["My card is lost", "My PIN is blocked", "How do I pay", "How much is it"],
        ["i lost my card", "i need a pin", "my card is gone and i am sad", "my pin is wrong"],
        ["1 0.5 0.25", "0 0.1 0.75", "1 0.5 0.5", "0 0.2 0.5"],
        ["1 first", "2 second", "3 third", "4 fourth"],
    ],
)
def test_plain_lines_keep_their_first_word(save, texts):
    assert columns(save("\n".join(texts), "a.txt")) == {"text": texts}


def test_the_separator_option_settles_it(samples, save):
    assert list(columns(samples / "label-space-text/a.train", separator="none")) == ["text"]
    assert columns(save("a one two\nb three\n", "a.txt"), separator="first-space")["label"] == ["a", "b"]


def test_orange_rows_of_types_and_flags_are_no_data(samples):
    model = fenlei.train(samples / "orange-tab/table.tab", method="bayes")
    assert (model.classes, model.summary["rows"]) == (("no", "yes"), 40)


@pytest.mark.parametrize(
    "header",
    [
        "name\tlegs\tzone\tsize\ttype\nstring\tc\t1 2\tcontinuous\td\nmeta\t\t\tignore\tclass\n",
        "name\tlegs\tzone\tsize\ttype\ns\tc\td\tc\td\nm\t\t\ti\tc\n",
        "Zoo\n\nname\tlegs\tzone\tsize\ttype\n\nstring\tc\td\tc\td\nm\t\t\ti\tclass\n",
        "mS#name\tC#legs\tD#zone\tiC#size\tcD#type\n",
    ],
)
@pytest.mark.parametrize(("name", "separator"), [("a.tab", "\t"), ("a.csv", ",")])
def test_orange_declares_the_roles(save, header, name, separator):
    (records,) = batches(save((header + "hen\t2\t1\t3\tbird\nyeti\t2\t2\t9\t?\n").replace("\t", separator), name))
    assert records.roles == {"name": "ignore", "legs": "number", "zone": "category", "size": "ignore", "type": "label"}
    assert records.table["type"].to_pylist() == ["bird", ""]


def test_values_that_are_single_letters_are_no_orange_header(save):
    table = [("shape", "class"), ("c", "d"), ("c", "m"), ("s", "d")]
    assert cells(save(lines(table))) == table
    table = [("text", "label"), ("no signal", "c"), ("too dear", "d")]
    assert cells(save(lines(table, end="\n\n"))) == table


def test_annif_without_brackets(save):
    corpus = save("Kirja\thttp://x.test/1 http://x.test/2\nToinen\t<urn:x:1> urn:x:3\n", "a.tsv")
    assert columns(corpus)["labels"] == [["http://x.test/1", "http://x.test/2"], ["urn:x:1", "urn:x:3"]]
    vocabulary = save("http://x.test/1\tMusic\t78\nhttp://x.test/2\tArt\t7\n", "a.tsv")
    assert columns(vocabulary)["name"] == ["Music", "Art"]


@pytest.mark.parametrize("order", [1, -1])
def test_labelled_addresses_are_no_annif_file(save, order):
    rows = [(f"http://x.test/{row}", ("shop", "news")[row % 2])[::order] for row in range(6)]
    assert columns(save(lines(rows, "\t"), "a.tsv"))["label"] == ["shop", "news"] * 3


def test_annif_csv_corpus(save):
    rows = [(key, text, f"<http://x.test/{label}> http://x.test/all") for key, text, label in ROWS]
    model = fenlei.train(save(lines([("document_id", "text", "subject_uris"), *rows])), method="bayes")
    assert model.classes == ("http://x.test/all", "http://x.test/网络", "http://x.test/资费")


def test_other_extensions(samples, save):
    assert fenlei.train(samples / "other-extensions/a.dev").classes == ("0", "2")
    assert fenlei.train(sorted(samples.glob("other-extensions/r.*"))).classes == ("neg", "pos")
    assert cells(save(lines((row[1:] for row in ROWS), "\t"), "a.val"))[1:] == [row[1:] for row in ROWS]
