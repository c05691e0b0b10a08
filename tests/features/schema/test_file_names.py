"""A file's name is a class only where nothing else can be."""

import pytest

import fenlei
from fenlei import InputError


@pytest.mark.parametrize(
    "names",
    [
        ("train", "dev"),
        ("cnews.train", "cnews.val"),
        ("训练集", "测试集"),
        ("投诉1月", "投诉2月"),
        ("part-0", "part-1"),
        ("2023", "2024"),
    ],
)
def test_names_of_parts_are_a_question(save, complaints, names):
    files = [save(f"{name}.txt", [row[:1] for row in complaints[at::2]]) for at, name in enumerate(names)]
    with pytest.raises(InputError, match=r"parts of the data.*--label 'file name'"):
        fenlei.train(files)
    assert set(fenlei.inspect(files, label="file name")["classes"]) == set(names)


@pytest.mark.parametrize("names", [("0", "1"), ("train_pos", "train_neg"), ("test equipment", "data science")])
def test_other_names_are_classes(save, complaints, names):
    files = [save(f"{name}.txt", [row[:1] for row in complaints[at::2]]) for at, name in enumerate(names)]
    assert fenlei.inspect(files)["classes"] == dict.fromkeys(names, 15)


def test_splits_take_their_only_other_column(save, complaints):
    files = [save(name, [("text", "部门"), *complaints]) for name in ("train.csv", "dev.csv")]
    assert fenlei.inspect(files)["columns"]["部门"] == "label"


def test_a_list_of_class_names_is_not_rows(faults):
    folder = faults / "class-list-as-rows/data"
    for data in folder, sorted(folder.iterdir()):
        found = fenlei.inspect(data)
        assert (found["rows"], sorted(found["classes"])) == (48, ["0", "1", "2"])
        assert any("class.txt" in note for note in found["notes"])


@pytest.mark.parametrize(("name", "form"), [("all.txt", "{1}"), ("zones.txt", "{1}"), ("label_map.txt", "{1}\t{0}")])
def test_other_lists_of_classes(save, complaints, name, form):
    classes = sorted({label for _, label in complaints})
    files = [save(name, "\n".join(form.format(*pair) for pair in enumerate(classes))), save("rows.tsv", complaints)]
    found = fenlei.inspect(sorted(files))
    assert (found["rows"], sorted(found["classes"])) == (30, classes)


def test_an_unlabelled_file_beside_a_labelled_one_is_no_class(save, complaints):
    files = [save("inbox.txt", [row[:1] for row in complaints]), save("rows.tsv", complaints)]
    for order in files, files[::-1]:
        with pytest.raises(InputError, match="inbox"):
            fenlei.train(order)


def test_folders_of_splits_are_a_question(save, complaints, tmp_path):
    for at, (text, label) in enumerate(complaints):
        save(f"data/{['train', 'test'][at % 2]}/{label}/{at}.txt", text)
    with pytest.raises(InputError, match="sub-folders test, train look like parts"):
        fenlei.train(tmp_path / "data")
    assert fenlei.inspect(tmp_path / "data/train")["rows"] == 15


def test_splits_with_a_label_before_each_text(faults):
    assert sorted(fenlei.inspect(sorted((faults / "split-names-as-classes").iterdir()))["classes"]) == ["0", "1", "2"]


def test_pos_and_neg_as_extensions(faults):
    assert fenlei.inspect(sorted((faults / "other-extensions").iterdir()))["classes"] == {"neg": 2, "pos": 2}
