"""The generated parts of the manual: commands from Click, methods from their options, the API from its docstrings."""

import inspect
import re
import textwrap
from dataclasses import fields
from functools import reduce
from importlib import import_module
from itertools import groupby

import click
import docstrings

from fenlei.cli import fenlei as command_line
from fenlei.core.language import catalogue, current_language, using_language
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.methods.registry import METHODS, method_class

GENERATED = re.compile(r"^(<!-- generated: ([\w ]+) -->\n).*?^(<!-- end -->)$", re.MULTILINE | re.DOTALL)
CHINESE = {
    "Option": "选项",
    "Parameter": "参数",
    "Default": "默认值",
    "Description": "说明",
    "Reading options": "读取选项",
    "Training options": "训练选项",
    "Running options": "运行选项",
    "Command": "命令",
    "Values: {}.": "可选值：{}。",
    "{}: {}": "{}：{}",
    ", ": "、",
}
SHARED_OPTIONS = {"Training options": TrainOptions, "Reading options": ReadOptions, "Running options": RunOptions}


def with_reference(page, language):
    """The page, with each part between `<!-- generated: NAME -->` and `<!-- end -->` written anew."""
    parts = {
        "list of commands": _command_list,
        "commands": _commands,
        "shared options": _shared_options,
        "methods": _methods,
        "api": _api,
    }
    with using_language(language):
        return GENERATED.sub(lambda part: "\n".join([part[1], "\n\n".join(parts[part[2]]()), "", part[3]]), page)


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _words(english):
    return CHINESE[english] if current_language() == "zh" else english


def _markdown(text):
    """Help is plain text. Its options become code, and its other marks stay what they are."""
    pieces = re.split(r"(`[^`]*`)", re.sub(r"`[^`]*`|(?<![\w-])--[a-z][a-z-]*", _as_code, text, flags=re.ASCII))
    pieces[::2] = [re.sub(r"([*\[\]])", r"\\\1", piece).replace("<", "&lt;") for piece in pieces[::2]]
    return "".join(pieces)


def _as_code(match):
    return f"`{match[0].strip('`')}`"


def _table(header, rows):
    lines = [map(_words, header), ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(" ".join(cell.split()) for cell in line) + " |" for line in lines)


def _contexts():
    group = click.Context(command_line, info_name="fenlei")
    for name in command_line.list_commands(group):
        yield click.Context(command_line.get_command(group, name), parent=group, info_name=name)


def _options(context):
    return [option for option in context.command.params if isinstance(option, click.Option)]


def _option_table(options, context):
    records = (option.get_help_record(context) for option in options)
    # GitHub and MkDocs escape a bar within code differently, so choices are joined by slashes.
    rows = ([f"`{usage.replace('|', '/')}`", _markdown(text).replace("|", "\\|")] for usage, text in records)
    return _table(["Option", "Description"], rows)


def _section_of(option):
    """The heading that describes the option, if several commands share it."""
    for heading, kind in SHARED_OPTIONS.items():
        if any((field.name, str(field.metadata["help"])) == (option.name, option.help) for field in fields(kind)):
            return heading
    return None


def _command_list():
    rows = (
        [f"[`{context.info_name}`](#fenlei-{context.info_name})", _markdown(context.command.help.partition("\n\n")[0])]
        for context in _contexts()
    )
    yield _table(["Command", "Description"], rows)


def _commands():
    for context in _contexts():
        yield f"### {context.command_path}"
        yield f"```text\n{context.command_path} {' '.join(context.command.collect_usage_pieces(context))}\n```"
        yield _markdown(inspect.cleandoc(context.command.help))
        yield _option_table([option for option in _options(context) if not _section_of(option)], context)
        for heading in SHARED_OPTIONS:
            if names := [f"`{option.opts[0]}`" for option in _options(context) if _section_of(option) == heading]:
                link = f"[{_words(heading)}](#{anchor_of(_words(heading))})"
                yield _words("{}: {}").format(link, _words(", ").join(names))


def _shared_options():
    train = next(context for context in _contexts() if context.info_name == "train")
    for heading in SHARED_OPTIONS:
        yield f"### {_words(heading)}"
        yield _option_table([option for option in _options(train) if _section_of(option) == heading], train)


def _methods():
    for name in METHODS:
        yield f"## {name}"
        rows = (_method_option(field) for field in fields(method_class(name)) if field.repr)
        yield _table(["Option", "Default", "Description"], rows)


def _method_option(field):
    description = _markdown(str(field.metadata["help"]))
    if choices := field.metadata["choices"]:
        description += " " + _words("Values: {}.").format(_words(", ").join(f"`{choice}`" for choice in choices))
    default = "" if field.default is None else f"`{str(field.default).lower()}`"
    return [f"`{field.name}`", default, description]


def _api():
    translated = catalogue(current_language()).gettext
    for package, entries in groupby(docstrings.entries(), key=lambda entry: entry.package):
        yield f"## {package}"
        for entry in entries:
            is_member = "." in entry.name
            name = entry.name if is_member else f"{package}.{docstrings.RENAMED.get(entry.name, entry.name)}"
            yield f"#### {name}" if is_member else f"### {name}"
            if signature := _signature(entry, name):
                yield f"```text\n{signature}\n```"
            yield from (_markdown(translated(paragraph)) for paragraph in entry.paragraphs)
            if entry.parameters:
                rows = ([f"`{key}`", _markdown(translated(text))] for key, text in entry.parameters.items())
                yield _table(["Parameter", "Description"], rows)
            if entry.example:
                yield f"```pycon\n{entry.example}\n```"


def _signature(entry, name):
    """None for a property, and for a class that users do not call."""
    value = reduce(getattr, entry.name.split("."), import_module(f"fenlei.{entry.module}"))
    if not callable(value) or (inspect.isclass(value) and entry.package != "fenlei.sklearn"):
        return None
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self"
    ]
    call = re.sub(r"<built-in function (\w+)>", r"\1", f"{name}{inspect.Signature(parameters)}")
    return textwrap.fill(call, 100, subsequent_indent="    ", break_on_hyphens=False)
