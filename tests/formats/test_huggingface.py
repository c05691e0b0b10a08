"""Parquet whose class names are in its metadata."""

import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from tables import batches

import fenlei
from fenlei.core.errors import InputError

CLASSES = {"_type": "ClassLabel", "names": ["a", "b"]}


def saved(folder, cells, feature):
    metadata = {"huggingface": json.dumps({"info": {"features": {"topic": feature}}})}
    pyarrow.parquet.write_table(pa.table({"topic": cells}, metadata=metadata), folder / "a.parquet")
    return folder / "a.parquet"


def test_class_names_are_used_and_minus_one_is_no_label(samples):
    model = fenlei.train(samples / "hf-classlabel/train.parquet", method="bayes")
    assert (model.classes, model.summary["rows"]) == (("交通", "供水", "噪声"), 42)
    assert model.predict(["停水两天没有通知"]).predicted == ["供水"]


@pytest.mark.parametrize("feature", [{"_type": "Sequence", "feature": CLASSES}, [CLASSES]])
def test_lists_of_classes(tmp_path, feature):
    (records,) = batches(saved(tmp_path, [[1, 0], None, [], [1]], feature))
    assert records.table["topic"].to_pylist() == [["b", "a"], None, [], ["b"]]
    assert records.roles == {"topic": "label"} and not records.table.schema.metadata


def test_a_number_that_has_no_name(tmp_path):
    with pytest.raises(InputError, match="column topic: 2 is none of the file's 2 class numbers"):
        batches(saved(tmp_path, [0, 2], CLASSES))


@pytest.mark.parametrize(("cells", "feature"), [(["x"], CLASSES), ([-1], {"_type": "Value"}), ([-1], 5)])
def test_other_columns_stay_as_they_are(tmp_path, cells, feature):
    assert batches(saved(tmp_path, cells, feature))[0].table["topic"].to_pylist() == cells
