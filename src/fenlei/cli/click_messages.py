"""Click's own sentences, from our catalogue."""

from click import core, exceptions, parser, types

from fenlei.core.language import catalogue, current_language
from fenlei.core.messages import Message

# Those that our commands can meet, as Click spells them. They stand here so that they get into the catalogue.
CLICK_MESSAGES = (
    Message("Options"),
    Message("Commands"),
    Message("default: {default}"),
    Message("env var: {var}"),
    Message("required"),
    Message("Aborted!"),
    Message("Error: {message}"),
    Message("Try '{command} {option}' for help."),
    Message("Missing command."),
    Message("No such command {name!r}."),
    Message("No such option {name!r}."),
    Message("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
    Message("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    Message("Option {name!r} does not take a value."),
    Message("Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."),
    Message("Invalid value for {param_hint}: {message}"),
    Message("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
    Message("{value!r} is not a valid {number_type}."),
    Message("{value} is not in the range {range}."),
)


def translate_click() -> None:
    """Click imports gettext's global functions, which know neither FENLEI_LANGUAGE nor the language of Windows."""
    for module in core, exceptions, parser, types:
        vars(module).update(_=_gettext, ngettext=_ngettext)


def _gettext(template: str) -> str:
    return catalogue(current_language()).gettext(template)


def _ngettext(template: str, plural: str, count: int) -> str:
    return catalogue(current_language()).ngettext(template, plural, count)
