import pytest

from fenlei import InputError


def test_a_renamed_class_keeps_its_rows_its_place_and_its_old_name(project):
    project.add_classes({"甲": "一", "乙": "二"})
    project.label("1", "甲")
    project.rename_class("甲", "丙")
    project.label("2", "甲")  # from a tab that has not heard of it yet
    project.add_classes(["甲"])  # as when the same command is run again
    assert list(project.classes.items()) == [("丙", "一"), ("乙", "二")]
    assert [row.labels for row in project.labelled("丙")] == [["丙"], ["丙"]]
    with pytest.raises(InputError, match="already a class"):
        project.rename_class("丙", "乙")
    project.rename_class("丙", "甲")
    project.add_class("丙")
    assert [(one.label, one.rows) for one in project.status().classes] == [("甲", 2), ("乙", 0), ("丙", 0)]


def test_merged_classes_are_one_in_the_labels_the_suggestions_and_the_model(project, label_truly):
    label_truly(project, 60)
    project.label("1", ["科技", "财经"])
    project.model()
    project.merge_class("科技", into="财经")
    assert {candidate.label for candidate in project.row("2").candidates} == {"体育", "财经"}
    project.merge_class("财经", into="体育")
    assert {tuple(row.labels) for row in project.labelled()} == {("体育",)}
    with pytest.raises(InputError, match="into itself"):
        project.merge_class("科技", into="体育")
    with pytest.raises(InputError, match="no model yet"):
        project.model()


def test_spellings_of_one_name_are_one_class(project):
    project.label("1", "网络")
    project.label("2", " 網絡\u200b")
    assert list(project.classes) == ["网络"]


def test_only_an_empty_class_is_removed_and_undo_brings_it_back(project):
    project.label("1", "甲")
    with pytest.raises(InputError, match="has 1 row"):
        project.remove_class("甲")
    project.label("1", "乙")
    project.remove_class("甲")
    assert list(project.classes) == ["乙"]
    project.undo()
    assert [row.labels for row in project.labelled()] == [["甲"]]
