"""Every command speaks Chinese, and gives programs the same in both languages."""

import io
import json
import re
import shlex
from contextlib import chdir
from functools import cache
from pathlib import Path

import catalogue
import click
import pytest
from click.testing import CliRunner

from fenlei.cli import click_messages, fenlei
from fenlei.cli.terminal import Terminal
from fenlei.core.errors import InputError
from fenlei.core.language import using_language
from fenlei.core.messages import Message
from fenlei.core.predictions import REASONS, STATUSES
from fenlei.demo.samples import sample_files
from fenlei.formats.decoding import ENCODINGS
from fenlei.formats.registry import WRITERS
from fenlei.methods.registry import METHODS

COMMANDS = {name: fenlei.get_command(None, name) for name in fenlei.list_commands(None)}
WORD = re.compile(r"[A-Za-z]{2,}")
COPIED = re.compile(rf"\bfenlei (?:{'|'.join(COMMANDS)}) [ -~]+|\bcd .*|http://\S+")
NOTATION = "UTF kB MB ms TP FP FN TN nDCG"
CUSTOMERS = "customers.csv --label 状态 --ignore 销户结算 --category 地区"
BUYS = "buys-computer.csv --label class_buy_computer"
FILES = {
    "untidy.csv": "id,text,label,备注,空列\n1,宽带断了,网络,甲,\n2,,网络,乙,\n3,话费多扣了,,丙,\n4,话费太贵,资费,丁,\n",
    "odd.csv": "id,text\n甲,宽带断了\n乙,???\n丙,=话费\n丁,\n",
    "odd-customers.csv": "编号,地区,合约,在网月数,月消费,投诉次数\n甲,9,三年,12,81,5\n",
    "broken.jsonl": '{"text": "宽带断了"}\n{"text": \n',
    "tags.csv": "text,label\n"
    + "".join(f"宽带断了{n},网络\n话费贵{n},资费\n断网还扣话费{n},网络|资费\n" for n in range(12)),
    "empty.csv": "",
}
INPUTS = sample_files() | {name: text.encode() for name, text in FILES.items()}
MODELS = {
    "svm": "complaints.csv",
    "careful": "complaints.csv --precision 0.9",
    "costly": "complaints.csv --cost 网络=5",
    "bayes": "complaints.csv --method bayes:kind=bernoulli",
    "rocchio": "complaints.csv --method rocchio",
    "knn": "complaints.csv --method knn:k=3 --keep-examples",
    "books": "books.csv --taxonomy clc",
    "tags": "tags.csv --thresholds rcut",
    "tag-trees": "tags.csv --method c45",
    "tree": f"{BUYS} --method id3",
    "table-bayes": f"{CUSTOMERS} --method bayes",
    "forest": f"{CUSTOMERS} --method forest:trees=5",
}
RUNS = [
    "audit complaints.csv --doubt 0.01 -o out.csv",
    "compare complaints.csv --method bayes --method rocchio --folds 2 -o best.fenlei --report out.html",
    f"compare {CUSTOMERS} --method knn --vary k=1,5 --test customers-test.csv --positive 流失",
    "demo 示例",
    "discover pile.csv --groups 3",
    "discover untidy.csv",
    "drift careful.fenlei next-month.csv --report out.html",
    "drift svm.fenlei complaints-test.csv",
    "evaluate careful.fenlei next-month-test.csv",
    "evaluate svm.fenlei untidy.csv",
    "evaluate books.fenlei books-test.csv",
    "evaluate tags.fenlei tags.csv",
    "evaluate forest.fenlei customers-test.csv --positive 流失 --cost-fn 5",
    "features complaints.csv --top 5",
    f"features {BUYS} --by mi",
    "index untidy.csv odd.csv -o out.index",
    "inspect untidy.csv",
    "inspect books.csv --taxonomy clc",
    "inspect new.csv",
    "label pile.csv untidy.csv --project 标注.project --classes classes.csv --port 0 --no-browser",
    "metrics scores.csv --truth outcome --score a --score b --positive 阳性 --min-sensitivity 0.9",
    "metrics untidy.csv --truth label --predicted 备注",
    "predict careful.fenlei next-month.csv -o out.csv --explain --top 2",
    "predict careful.fenlei next-month.csv -o out.csv --review-only",
    "predict forest.fenlei odd-customers.csv",
    "predict svm.fenlei odd.csv -o out.csv",
    "predict forest.fenlei odd-customers.csv -o out/",
    "predict knn.fenlei new.csv --explain",
    "predict tags.fenlei tags.csv --explain",
    "predict tree.fenlei buys-computer.csv --explain",
    "predict forest.fenlei new-customers.csv --explain",
    "predict books.fenlei new-books.csv --scheme book-classes.csv --top 2",
    "search pages.index 苹果 --relevant 1 --irrelevant 7 --save out.csv",
    "search pages.index 苹果",
    "search pages.index 鼹",
    "serve svm.fenlei pages.index --port 0",
    *(f"show {name}.fenlei" for name in MODELS),
    "show tree.fenlei --rules --depth 1",
    "show tree.fenlei -o out.svg",
    "train complaints.csv --precision 0.95 -o out.fenlei",
    "train untidy.csv -o out.fenlei",
    "train tags.csv -o out.fenlei",
    "train books.csv --taxonomy clc --scheme book-classes.csv -o out.fenlei",
    "train --classes classes.csv --unlabelled pile.csv -o out.fenlei",
    "train customers.csv --label 状态 --method c45 -o out.fenlei",
    *(f"working {name}.fenlei untidy.csv" for name in ("bayes", "rocchio", "knn")),
    "working table-bayes.fenlei new-customers.csv",
    "working tree.fenlei buys-computer.csv",
]
MISTAKES = [
    "",
    "--",
    "训练",
    "audit untidy.csv",
    "audit complaints.csv --doubt 高",
    "compare complaints.csv --folds 1",
    "compare complaints.csv --vary 甲=1",
    "compare complaints.csv --report out.csv",
    "demo new.csv",
    "demo 甲 乙",
    "discover scores.csv --groups 0",
    "discover empty.csv",
    "drift tree.fenlei buys-computer.csv",
    "evaluate svm.fenlei new.csv",
    "evaluate svm.fenlei",
    "features complaints.csv --by 甲",
    "features new.csv",
    "index pages.csv pages.csv -o out.index",
    "index pages.csv -o pages.csv",
    "inspect 没有.csv",
    "inspect complaints.csv --encoding 甲",
    "label --project new.csv --port 0",
    "label --project 标注.project --precision 2",
    "metrics scores.csv --truth 甲 --score a",
    "metrics scores.csv --truth outcome",
    "predict new.csv svm.fenlei",
    "predict svm.fenlei new.csv -o out.甲",
    "predict svm.fenlei new.csv -o 没有/out.csv",
    "predict svm.fenlei new.csv --explain=是",
    "predict tree.fenlei new.csv",
    "predict svm.fenlei broken.jsonl",
    "search pages.index 苹果 --relevant 甲",
    "search pages.index 苹果 --labels 是",
    "search svm.fenlei 苹果",
    "serve 没有.fenlei --port 0",
    "serve svm.fenlei --port 甲",
    "show svm.fenlei --rules",
    "show tree.fenlei --only 甲",
    "show pages.index",
    "train complaints.csv",
    "train complaints.csv -o",
    "train complaints.csv -o out.fenlei --tex 甲",
    "train complaints.csv -o out.fenlei --method 甲",
    "train complaints.csv -o out.fenlei --method knn:k=0",
    "train complaints.csv -o out.fenlei --label 甲",
    "train complaints.csv -o out.fenlei --precision 95",
    "train new.csv -o out.fenlei",
    "working svm.fenlei new.csv",
]
HELP = ["--help", *(f"{name} --help" for name in COMMANDS)]
SENTENCE_KEYS = {"notes", "findings", "question", "first", "source", "place", "problem", "feature", "test", "path"}


def run(line, language="zh"):
    """The exit status, all that is printed, and the standard output alone."""
    with using_language(language):
        result = CliRunner().invoke(fenlei, shlex.split(line), prog_name="fenlei")
        if isinstance(result.exception, InputError):
            return 2, f"{result.output}{result.exception}", result.stdout
        if result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        return result.exit_code, result.output, result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chinese")
    for name, content in INPUTS.items():
        (folder / name).write_bytes(content)
    with chdir(folder):
        for line in ["index pages.csv -o pages.index", *(f"train {how} -o {to}.fenlei" for to, how in MODELS.items())]:
            assert run(line, "en")[0] == 0, line
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    """A server stops once it has said that it is ready."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    for setting in "gc.set_threshold", "sys.setswitchinterval":
        monkeypatch.setattr(setting, lambda _: None)


@cache
def names():
    """The words that belong in any Chinese output: what is typed, and what a translation keeps on purpose."""
    typed = [*COMMANDS, *METHODS, *WRITERS, *ENCODINGS, *STATUSES, *REASONS, "COMMAND ARGS FENLEI_TOKEN"]
    for command in [fenlei, *COMMANDS.values()]:
        context = click.Context(command, **fenlei.context_settings)
        for parameter in command.get_params(context):
            typed += [*parameter.opts, parameter.make_metavar(context), str(parameter.default)]
    kept = [re.sub(r"\{.*?\}", "", catalogue.forms(message.string)[0]) for message in catalogue.chinese() if message.id]
    return set(WORD.findall(" ".join([*typed, *kept, NOTATION])))


def own_words(line):
    """Those of a command, of the commands that made its model or index, and of the files that any of them reads."""
    sources = {f"{name}.fenlei": how for name, how in MODELS.items()} | {"pages.index": "pages.csv", "demo": BUYS}
    typed = [*line.split(), *(part for word in line.split() for part in sources.get(word, "").split())]
    text = " ".join([*typed, *(INPUTS[word].decode() for word in typed if word in INPUTS)])
    return WORD.findall(f"{text} {text.lower()}")


def english_in(output, line):
    """The lines that a command prints with any other word, but for those in commands and addresses to copy."""
    known = names().union(own_words(line))
    printed = COPIED.sub("", output.replace(str(Path.cwd()), "")).splitlines()
    return [each for each in printed if not known.issuperset(WORD.findall(each))]


def uncovered(lines):
    return set(COMMANDS) - {line.partition(" ")[0] for line in lines}


def test_every_command_is_run_here():
    assert not uncovered(RUNS) and not uncovered(MISTAKES)


@pytest.mark.parametrize("line", HELP + RUNS + MISTAKES, ids=str)
def test_a_command_prints_no_english(line):
    status, output, _ = run(line)
    assert status == (2 if line in MISTAKES else 0), output
    assert re.search("[一-鿿]", output)
    assert english_in(output, line) == []


def test_english_and_a_new_command_would_be_noticed(monkeypatch):
    for line in HELP + MISTAKES:
        assert english_in(run(line, "en")[1], line), line
    monkeypatch.setattr("fenlei.cli.commands.search._lines", lambda _: ["已保存", "Saved 标注.csv"])
    assert english_in(run("search pages.index 苹果")[1], "search") == ["Saved 标注.csv"]
    monkeypatch.setitem(COMMANDS, "export", None)
    assert uncovered(RUNS) == {"export"}


def test_all_that_click_asks_for_is_translated(monkeypatch):
    asked = set()

    class Listening:
        def gettext(self, template):
            asked.add(template)
            return template

        def ngettext(self, template, plural, count):
            return self.gettext(template)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(click_messages, "catalogue", lambda _: Listening())
    for line in HELP + MISTAKES:
        run(line)
    monkeypatch.setattr("fenlei.store.loading.load_model", interrupt)
    run("show svm.fenlei")
    replaced_by_ours = {"Show this message and exit."}
    assert asked - replaced_by_ours == {message.template for message in click_messages.CLICK_MESSAGES}


def for_programs(value):
    """All the keys and strings of a JSON value, without its sentences and its figures, some of which are times."""
    if isinstance(value, dict):
        return {key: None if key in SENTENCE_KEYS else for_programs(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(for_programs, value))
    return value if isinstance(value, str) else None


@pytest.mark.parametrize("line", [line for line in RUNS if not line.startswith(("label", "serve"))])
def test_json_and_added_columns_are_the_same_in_both_languages(line):
    def result(language):
        Path("out.csv").write_text("")
        printed = json.loads(run(f"{line} --json", language)[2])
        header = Path("out.csv").read_text("utf-8").partition("\n")[0]
        return for_programs(printed), header

    assert result("zh") == result("en")


def test_printed_rows_have_the_same_statuses_and_reasons_in_both_languages():
    chinese, english = (run("predict careful.fenlei next-month.csv", language)[2] for language in ("zh", "en"))
    assert chinese == english and "\treview\tunfamiliar\n" in chinese and "\taccepted\n" in chinese


def test_progress_is_shown_in_chinese(monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", screen := Screen())
    monkeypatch.setattr("fenlei.cli.terminal.BAR_DELAY", 0)
    with using_language("zh"):
        terminal = Terminal()
        terminal.compiling(kept=True)
        list(terminal.track("ab", Message("Classifying"), Message("parts"), total=2, size=len))
    assert "编译" in screen.getvalue() and "0/2" in screen.getvalue()
    assert not WORD.search(screen.getvalue())
