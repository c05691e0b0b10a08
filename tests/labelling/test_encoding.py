import threading

import pytest
from checkpoints import topical_texts

import fenlei
from fenlei.features.embedding.encoder import Encoder


@pytest.fixture
def pile():
    return dict(zip(*topical_texts(600), strict=True))


def test_rows_come_while_the_pool_is_encoded_and_the_model_waits_for_it(
    tmp_path, pile, tiny_encoder, label_truly, monkeypatch
):
    may_encode, embed = threading.Event(), Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda *arguments: may_encode.wait(120) and embed(*arguments))
    with fenlei.Project.create(tmp_path / "a.project", list(pile), encoder=tiny_encoder) as project:
        label_truly(project, 12, batch=12)
        label_truly(project, 3, batch=1)
        assert project.status(wait=False).encoded == 0
        may_encode.set()
        model, distilled = project.model(), project.model(distil=True)
        assert project.status().encoded == 1
    assert model.cascade and not distilled.cascade
    for own in model, distilled:
        assert fenlei.evaluate(own, *topical_texts(90, seed=2))["accuracy"] > 0.85


def test_an_encoder_that_cannot_be_opened_is_told_and_can_be_removed(tmp_path, pile, label_truly):
    (tmp_path / "empty").mkdir()
    with fenlei.Project.create(tmp_path / "a.project", list(pile), encoder=tmp_path / "empty") as project:
        label_truly(project, 12, batch=12)
        with pytest.raises(fenlei.InputError, match="empty"):
            project.model()
        assert "empty" in project.status(wait=False).problem
        project.configure(encoder=None)
        assert project.model().training.rows == 12
