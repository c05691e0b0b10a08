import fenlei


def test_several_labels_in_a_class_tree_suggest_only_the_likely_ones(news):
    texts, labels = news(90, noise=0)
    cells = [[f"新闻/{label}"] for label in labels]
    cells[0] = cells[1]
    (suspect,) = fenlei.audit(texts, cells, taxonomy="path").suspects
    assert (suspect["id"], suspect["predicted"]) == ("1", ["新闻/体育"])


def test_iterators_are_audited_as_lists(news):
    texts, labels = news(90, noise=0)
    labels[0] = labels[1]
    assert [suspect["text"] for suspect in fenlei.audit(iter(texts), iter(labels)).suspects] == texts[:1]


def test_a_record_is_shown_by_its_cells():
    table = {"colour": ["red", "blue"] * 30, "label": ["cold", "cold"] + ["warm", "cold"] * 29}
    assert [suspect["text"] for suspect in fenlei.audit(table).suspects] == ["colour = red"]


def test_a_pipe_is_refused(cli):
    assert "Save it to a file" in cli("audit", "-", stdin="a\tb\n", status=2).stderr


def test_the_command_says_when_it_guarded_a_formula(cli, news, write_jsonl):
    texts, labels = news(90, noise=0)
    data = write_jsonl("a.jsonl", text=[f"={texts[0]}", *texts[1:]], label=[labels[1], *labels[1:]])
    assert "apostrophe" in cli("audit", data, "-o", "doubtful.csv").stderr
