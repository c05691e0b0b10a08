"""Click's commands, options and numbers, with words that are translated when they are shown."""

from collections.abc import Callable
from typing import Any

import click

from fenlei.cli.help_layout import HelpFormatter
from fenlei.core.messages import Message, tr

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class TranslatedHelp:
    """Click wants `help` as a string, so it is made from the message each time that it is read."""

    def __init__(self, *arguments: Any, help: Message, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.help_message = help

    @property
    def help(self) -> str | None:
        return str(self.help_message)

    @help.setter
    def help(self, _: str | None) -> None:
        """Click's own constructor sets it to None."""


class Option(TranslatedHelp, click.Option):
    pass


class Context(click.Context):
    formatter_class = HelpFormatter


class Command(TranslatedHelp, click.Command):
    context_class = Context

    def get_short_help_str(self, limit: int = 45) -> str:
        """The first paragraph, which the list of commands wraps and does not cut."""
        return str(self.help).partition("\n\n")[0]

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        if help_option := super().get_help_option(ctx):
            help_option.help = tr("Show this help and exit.")
        return help_option

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        _, *arguments = super().collect_usage_pieces(ctx)
        return [tr("[OPTIONS]"), *arguments]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click joins this one sentence from pieces, with an English full stop."""
        try:
            return super().parse_args(ctx, args)
        except click.MissingParameter as error:
            name = error.param and error.param.get_error_hint(ctx)
            if isinstance(error.param, click.Option):
                ctx.fail(tr("Missing option {name}.", name=name))
            ctx.fail(tr("Missing argument {name}.", name=name))


class _NumberType:
    """Click puts a type's `name` into its errors as it is."""

    noun: Message
    metavar: str

    @property
    def name(self) -> str:
        return str(self.noun)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.metavar


class Integer(_NumberType, click.types.IntParamType):  # type: ignore[override]
    noun, metavar = Message("integer"), "N"


class Number(_NumberType, click.types.FloatParamType):  # type: ignore[override]
    noun, metavar = Message("decimal number"), "X"


class IntegerRange(Integer, click.IntRange):  # type: ignore[override]
    pass


class NumberRange(Number, click.FloatRange):  # type: ignore[override]
    pass


def command(help: Message) -> Callable[[Callable[..., Any]], Command]:
    return click.command(cls=Command, help=help)


def option(*names: str, help: Message, **settings: Any) -> Decorator:
    return click.option(*names, cls=Option, help=help, **settings)
