"""Every message has a Chinese translation that fits it."""

import ast
import gettext
import io
import re
from collections import Counter
from importlib import import_module

import catalogue
import pytest
from catalogue import forms, placeholders

from fenlei.core.notes import note

OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*", re.ASCII)


@pytest.fixture(scope="module")
def translations():
    return {message.id: forms(message.string)[0] for message in catalogue.chinese() if message.id}


@pytest.fixture(scope="module")
def calls():
    return list(catalogue.calls())


def test_every_message_is_translated_and_no_other(translations):
    source = {message.id for message in catalogue.extracted() if message.id}
    assert source == {ids for ids, chinese in translations.items() if chinese}, "run `make messages`, and translate"


def test_a_translation_has_the_same_placeholders_and_options(translations):
    for ids, chinese in translations.items():
        english = forms(ids)[-1]
        assert placeholders(chinese) == placeholders(english), english
        assert set(OPTION.findall(chinese)) == set(OPTION.findall(english)), english


def test_a_translated_sentence_is_chinese(translations):
    for ids, chinese in translations.items():
        if re.search(r"(?:\b[a-z]{2,} ){3}", re.sub(r"`.*?`", "", forms(ids)[-1])):
            assert re.search(r"[一-鿿]", chinese), ids


def test_the_compiled_catalogue_is_current():
    def entries(binary):
        messages = gettext.GNUTranslations(io.BytesIO(binary))._catalog
        return {key: text for key, text in messages.items() if key}

    assert entries(catalogue.MO_FILE.read_bytes()) == entries(catalogue.compiled(catalogue.chinese()))


def test_every_template_is_a_literal(calls):
    for path, name, call in calls:
        if name in catalogue.FIRST_TEMPLATE and path.name != "messages.py":
            assert all(isinstance(argument, ast.Constant) for argument in call.args), f"{path}:{call.lineno}"


def test_every_message_is_given_the_values_of_its_placeholders(calls):
    notes = {
        name: (value.template, value.plural or "")
        for module in note.MODULES
        for name, value in vars(import_module(f"fenlei.core.notes.{module}")).items()
        if isinstance(value, note.Note)
    }
    for path, name, call in calls:
        templates = notes.get(name) or catalogue.templates_of(name, call)
        given = {keyword.arg for keyword in call.keywords}
        filled_later = name in ("Message", "Note") and not given
        if templates and not filled_later and None not in given:
            wanted = {placeholder for template in templates for placeholder, _, _ in placeholders(template)}
            assert given | {"count"} == wanted | {"count"} and wanted <= given, f"{path}:{call.lineno}"


def test_no_two_notes_have_one_code(calls):
    codes = Counter(call.args[0].value for _, name, call in calls if name == "Note")
    assert [code for code, count in codes.items() if count > 1] == []
