"""The gettext catalogue, and the messages in the source. `make messages` runs this to update the first."""

import ast
import io
from pathlib import Path
from string import Formatter

import docstrings
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).resolve().parents[2] / "src" / "fenlei"
PO_FILE = PACKAGE / "locale" / "zh" / "LC_MESSAGES" / "fenlei.po"
MO_FILE = PO_FILE.with_suffix(".mo")
FIRST_TEMPLATE = {"Message": 0, "tr": 0, "Note": 1}  # among the arguments; a plural may follow it
JAVASCRIPT_KEYWORDS = {"tr": (1,), "message": (1,), "trn": (1, 2)}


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


def extracted():
    found = [(path, templates) for path, name, call in calls() if (templates := templates_of(name, call))]
    for path in sorted(PACKAGE.rglob("*.js")):
        found += [(path, forms(ids)) for _, ids, _, _ in extract_from_file("javascript", path, JAVASCRIPT_KEYWORDS)]
    found += [(entry.path, (text,)) for entry in docstrings.entries() for text in entry.prose]  # for the manual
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
