"""The gettext catalogue, and the messages in the source. `make messages` runs this to update the first."""

import ast
import html
import io
import json
import re
from pathlib import Path
from string import Formatter

import docstrings
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).resolve().parents[2] / "src" / "fenlei"
PO_FILE = PACKAGE / "locale" / "zh" / "LC_MESSAGES" / "fenlei.po"
MO_FILE = PO_FILE.with_suffix(".mo")
FIRST_TEMPLATE = {"Message": 0, "tr": 0, "for_docs": 0, "Note": 1}  # among the arguments; a plural may follow it
STRING = r'"(?:[^"\\]|\\.)*"'
SCRIPT_CALL = re.compile(rf"\b(?:tr|trn|message)\(\s*({STRING}(?:,\s*{STRING})?)")
HTML_ATTRIBUTE = re.compile(r'data-(?:say|hint)="([^"]*)"')


def calls():
    """Each call by name in the Python source, with its file and the name of the function."""
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call):
                yield path, getattr(node.func, "id", None) or getattr(node.func, "attr", None), node


def templates_of(name, call):
    """Babel's own reader of Python would take a keyword's string for the plural."""
    arguments = call.args[FIRST_TEMPLATE[name] :] if name in FIRST_TEMPLATE else []
    return tuple(argument.value for argument in arguments if isinstance(argument, ast.Constant))


def placeholders(template):
    """Each one's name, conversion and format."""
    return {(name, conversion, spec) for _, name, spec, conversion in Formatter().parse(template) if name is not None}


def forms(text):
    return (text,) if isinstance(text, str) else text


def page_templates():
    """Babel's own reader of JavaScript would miss a call among the values of another."""
    for path in sorted(PACKAGE.rglob("*.js")):
        yield from ((path, tuple(json.loads(f"[{ids}]"))) for ids in SCRIPT_CALL.findall(path.read_text("utf-8")))
    for path in sorted(PACKAGE.rglob("*.html")):
        yield from ((path, (html.unescape(text),)) for text in HTML_ATTRIBUTE.findall(path.read_text("utf-8")))


def extracted():
    found = [(path, templates) for path, name, call in calls() if (templates := templates_of(name, call))]
    found += [(entry.path, (text,)) for entry in docstrings.entries() for text in entry.prose]  # for the manual
    found += page_templates()
    source = Catalog()
    for path, templates in sorted(found, key=lambda pair: pair[0].as_posix()):
        place = (path.relative_to(PACKAGE).as_posix(), None)
        source.add(templates if len(templates) > 1 else templates[0], locations=[place])
    return source


def chinese():
    with PO_FILE.open("rb") as file:
        return read_po(file)


def compiled(catalogue):
    binary = io.BytesIO()
    write_mo(binary, catalogue)
    return binary.getvalue()


def save(catalogue):
    with PO_FILE.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True)
    MO_FILE.write_bytes(compiled(chinese()))


if __name__ == "__main__":
    updated = chinese()
    updated.update(extracted(), no_fuzzy_matching=True, update_creation_date=False)
    save(updated)
