import pytest

import fenlei


@pytest.fixture
def pile(news):
    """Each text of a pool, with its true label."""
    return dict(zip(*news(400, noise=0.45), strict=True))


@pytest.fixture
def project(tmp_path, pile):
    with fenlei.Project.create(tmp_path / "work.project", list(pile)) as project:
        yield project


@pytest.fixture
def label_truly(pile):
    """`label_truly(project, count)` labels that many further rows, and gives them."""

    def label(project, count, batch=30):
        rows = []
        while len(rows) < count:
            for row in project.next(min(batch, count - len(rows))):
                project.label(row.id, pile[row.text])
                rows.append(row)
        return rows

    return label
