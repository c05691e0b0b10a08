"""Time fenlei beside its peers in one run, and print the tables of docs/en/performance.md.

    python benchmarks/run.py DATA [SUITE...]

Each module in `suites` has a function `run(bench)` that yields tables.
"""

import argparse
import compileall
import os
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from harness import Bench

SUITES = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("*.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("suites", nargs="*", help=f"some of: {', '.join(SUITES)}")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("OPENBLAS_", "PYTHONDONTWRITEBYTECODE"))]:
        del os.environ[name]
    compileall.compile_dir(Path(find_spec("fenlei").origin).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.data.resolve(), Path(scratch), arguments.repeats)
        for suite in arguments.suites or SUITES:
            for table in import_module(f"suites.{suite}").run(bench):
                print(table, flush=True)


if __name__ == "__main__":
    main()
