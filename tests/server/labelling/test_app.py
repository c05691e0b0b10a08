import gzip

import pytest

import fenlei

pytest.importorskip("fastapi")
from fastapi.testclient import TestClient

from fenlei.server.labelling import create_app

ANSWER = {"person": "a", "id": "1", "action": "label", "labels": ["甲"]}


@pytest.fixture
def project(tmp_path):
    with fenlei.Project.create(tmp_path / "a.project", ["宽带断了", "话费多了", "态度很差"]) as project:
        yield project


@pytest.fixture
def client(project):
    return TestClient(create_app(project), base_url="http://127.0.0.1")


def test_no_other_site_can_post_a_label_or_read_a_row(client, project):
    for headers, status in [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Host": "other.test"}, 400),
        ({"Content-Type": "text/plain"}, 415),
    ]:
        assert client.post("/api/answer", json=ANSWER, headers=headers).status_code == status
    file = {"file": ("a.csv", "text,label\n宽带断了,甲\n")}
    assert client.post("/api/add-file", files=file, headers={"Origin": "http://other.test"}).status_code == 403
    assert client.get("/api/status", headers={"Host": "other.test"}).status_code == 400
    assert project.labelled() == []
    assert client.post("/api/answer", json=ANSWER, headers={"Origin": "http://127.0.0.1"}).status_code == 200


def test_with_a_token_every_call_needs_it(project):
    client = TestClient(create_app(project, "secret"), base_url="http://127.0.0.1")
    assert client.get("/").status_code == client.post("/api/answer", json=ANSWER).status_code == 401
    assert client.post("/api/answer", json=ANSWER, headers={"Authorization": "Bearer secret"}).status_code == 200


def test_each_person_keeps_a_row_of_their_own(client):
    rows = [client.post("/api/next", json={"person": person}).json()["row"] for person in "abacd"]
    assert rows[0] == rows[2]
    assert sorted(row["id"] for row in (*rows[:2], rows[3])) == ["1", "2", "3"]
    assert rows[4] is None


def test_a_files_name_is_never_a_path(client, project):
    content = gzip.compress("text\n信号不好\n".encode())
    added = client.post("/api/add-file", files={"file": ("../../新的.csv.gz", content)}).json()
    assert (added["source"], added["rows"]) == ("新的.csv.gz", 1)
    download = client.post("/api/export/rows", json={"file": max(project.status().files)})
    assert download.headers["Content-Disposition"].endswith("-labelled.csv")
    assert "信号不好" in download.text
    refused = client.post("/api/add-file", files={"file": ("a.exe", b"MZ")}).json()
    assert refused["detail"].startswith("a.exe: cannot read")


def test_slips_are_told(client):
    for path, body in [
        ("answer", ANSWER | {"id": "9"}),
        ("answer", ANSWER | {"labels": [""]}),
        ("classes", {"action": "merge", "label": "无", "value": "有"}),
        ("precision", {"precision": 95}),
        ("search", {"person": "a", "query": "字 " * 11}),
        ("export/model", {}),
        ("export/rows", {"file": 10**30}),
        ("export/report", {"language": "zh"}),
    ]:
        assert client.post(f"/api/{path}", json=body).status_code == 400, path


def test_the_command_leaves_no_project_when_its_data_is_refused(cli, tmp_path):
    said = cli("label", "absent.csv", "--project", "new.project", "--port", "0", status=2).stderr
    assert "absent.csv: no such file" in said
    assert not (tmp_path / "new.project").exists()
