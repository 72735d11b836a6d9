"""Time duckhui beside other miners on the data in $DUCKHUI_DATA, and check every answer."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cases import Case
from benchmarks.peers.comparison import Comparison
from benchmarks.peers.miners import Programs
from benchmarks.peers.report import print_report
from benchmarks.peers.suites import SUITES


def main() -> int:
    parser = _parser()
    arguments = parser.parse_args()
    plan = {suite: SUITES[suite].cases() for suite in arguments.suites or ["threshold"]}
    names = {case.name for taken in plan.values() for case in taken}
    wanted = set(arguments.case or names)
    if unknown := wanted - names:
        parser.error(f"no case {', '.join(sorted(unknown))}; there are {', '.join(sorted(names))}")

    programs = Programs(arguments.dphim, arguments.spmf)
    failed = False
    for suite, taken in plan.items():
        if comparisons := [_run(suite, case, programs) for case in taken if case.name in wanted]:
            print_report(suite, comparisons)
            failed |= any(comparison.problems for comparison in comparisons)
    return int(failed)


def _run(suite: str, case: Case, programs: Programs) -> Comparison:
    print(f"{suite}: {case.name}", file=sys.stderr)
    with TemporaryDirectory() as folder:
        return SUITES[suite].run(case, programs, Path(folder))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument(
        "suites",
        nargs="*",
        type=_suite,
        metavar="SUITE",
        help=f"any of: {', '.join(SUITES)} (default: threshold)",
    )
    parser.add_argument("--dphim", type=_file, metavar="PATH", help="DPHIM's executable")
    parser.add_argument("--spmf", type=_file, metavar="JAR", help="SPMF's jar")
    parser.add_argument(
        "--case", nargs="+", action="extend", metavar="NAME", help="run only these data sets"
    )
    return parser


def _suite(name: str) -> str:
    # Before Python 3.12, `choices` refuses an empty list of positional arguments.
    if name not in SUITES:
        raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(SUITES)}")
    return name


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).resolve()


if __name__ == "__main__":
    sys.exit(main())
