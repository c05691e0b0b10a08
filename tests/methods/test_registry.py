from dataclasses import fields

import pytest

import fenlei
from fenlei.methods.registry import METHODS, method_class, parse_method


@pytest.mark.parametrize("name", METHODS)
def test_every_option_of_every_method_is_checked(name):
    kind = method_class(name)
    for option in (field.name for field in fields(kind) if field.repr):
        with pytest.raises(fenlei.InputError, match=option):
            kind(**{option: "2"})


@pytest.mark.parametrize("spec", ["svm:tolerance=-1", "svmtree:balance=2", "rocchio:beta=0", "knn:k=0"])
def test_an_option_out_of_range_is_refused(spec):
    with pytest.raises(fenlei.InputError):
        parse_method(spec)
