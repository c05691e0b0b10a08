import pytest

from fenlei import InputError, Project


def write(path, text, encoding="utf-8"):
    path.write_text(text, encoding)
    return path


def labels_by_text(project):
    return {row.text: row.labels for row in project.labelled()}


def test_rows_keep_their_ids_or_are_numbered_and_blank_ones_are_not_offered(tmp_path):
    with Project.create(tmp_path / "a.project", ["甲", " ", "乙"]) as project:
        (added,) = project.add(write(tmp_path / "b.csv", "id,text\n001,宽带断了\n3,话费多了\n7,\n"))
        assert (added.rows, added.without_text) == (2, 1)
        found = {row.id: row.text for row in project.next(9)}
    assert found == {"1": "甲", "3": "乙", "001": "宽带断了", "3.1": "话费多了"}


def test_a_file_that_is_given_again_adds_only_what_is_new_and_undoes_no_work(tmp_path):
    rows = "text,label\n宽带断了,网络\n话费多了,\n话费多了,\n"
    path = write(tmp_path / "a.csv", rows)
    with Project.create(tmp_path / "a.project", path) as project:
        project.label("1", "故障")
        assert (project.add(path)[0].rows, project.status().rows) == (0, 3)
        (added,) = project.add(write(path, rows + "态度很差,服务\n"))
        assert (added.rows, added.labels, list(project.status().files.values())) == (1, 1, ["a.csv"])
        assert labels_by_text(project) == {"宽带断了": ["故障"], "态度很差": ["服务"]}


def test_imported_labels_find_their_rows_and_strangers_are_only_trained_on(project, pile, news):
    texts, labels = news(60, seed=5)
    own = next(iter(pile))
    project.label("1", "科技")
    (added,) = project.import_labels(([f" {own}\n", *texts], [pile[own], *labels]))
    assert (added.rows, added.labels) == (60, 61)
    assert labels_by_text(project)[own] == [pile[own]]
    status = project.status()
    assert (status.trained_on, status.sample, status.estimates) == (61, 0, None)


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b\n1,2\n3,4\n", "which column holds the text"), ("id,text\n1,\n2,\n", "no row has a text")],
)
def test_a_pool_that_cannot_be_read_leaves_no_project(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        Project.create(tmp_path / "a.project", write(tmp_path / "a.csv", content))
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
