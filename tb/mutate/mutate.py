#!/usr/bin/env python3
"""Plants small faults in a copy of the RTL, and counts how many of them the tests catch.

All faults are compiled into one model, and the environment's MUTANT switches one on.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SWAPS = {
    " && ": " || ",
    " || ": " && ",
    " == ": " != ",
    " != ": " == ",
    " + ": " - ",
    " - ": " + ",
    " & ": " | ",
    " | ": " & ",
    " ^ ": " | ",
    " > ": " >= ",
    " < ": " <= ",
    "!": "",
    "~": "",
}
OPERATOR = re.compile("|".join(re.escape(operator) for operator in SWAPS))

# What is assigned to a signal, and a condition that is not one of elaboration
EXPRESSIONS = [
    re.compile(r"(?:^\s*assign [^=;]+ =| <=)\s(?P<text>[^;]+);", re.MULTILINE),
    re.compile(r"^ {4,}(?:end )?(?:else )?if \((?P<text>[^()\n]*(?:\([^()\n]*\)[^()\n]*)*)\)(?!.*: g)", re.MULTILINE),
]
SIMULATION_ONLY = re.compile(r"`ifndef SYNTHESIS.*?`endif", re.DOTALL)
SWITCH = """package tw_mutant_pkg;
  int chosen = $c32("atoi(getenv(\\"MUTANT\\"))");
endpackage
"""
LEAST_SHARE = 0.95


@dataclass(frozen=True)
class Mutant:
    file: str
    start: int
    end: int
    line: int
    mutated: str

    def describe(self) -> str:
        return f"{self.file}:{self.line}: {' '.join(self.mutated.split())}"


def mutants_of(file: str) -> list[list[Mutant]]:
    """Groups them by expression. Brackets are left alone, since what is in them must often be constant."""
    source = SIMULATION_ONLY.sub(lambda block: re.sub(r".", " ", block[0]), Path(file).read_text())
    groups = []
    for match in (match for pattern in EXPRESSIONS for match in pattern.finditer(source)):
        text = match["text"]
        if any(mark in text for mark in ("'{", "//", "$error")) or text.count("(") != text.count(")"):
            continue
        start, end = match.span("text")
        if "return " in source[source.rfind("\n", 0, start) : start]:  # there, <= is a comparison
            continue
        line = source.count("\n", 0, start) + 1
        group = [
            Mutant(file, start, end, line, text[: at.start()] + SWAPS[at[0]] + text[at.end() :])
            for at in OPERATOR.finditer(text)
            if not re.search(r"\[[^\]]*$|\{\([^)]*$", text[: at.start()])
        ]
        groups += [group] if group else []
    return groups


def choose(files: list[str], count: int, seed: int) -> list[Mutant]:
    generator = random.Random(seed)
    groups = [
        group
        for file in files
        if re.search(r"/tw_(?!video|crossing)\w+(?<!_pkg)\.sv$", file)
        for group in mutants_of(file)
    ]
    return [generator.choice(group) for group in generator.sample(groups, count)]


def plant(folder: Path, files: list[str], mutants: list[Mutant]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tw_mutant_pkg.sv").write_text(SWITCH)
    for file in files:
        source = Path(file).read_text()
        for number, mutant in sorted(enumerate(mutants, 1), key=lambda pair: -pair[1].start):
            if mutant.file == file:
                original = source[mutant.start : mutant.end]
                either = f"tw_mutant_pkg::chosen == {number} ? ({mutant.mutated}) : ({original})"
                source = source[: mutant.start] + either + source[mutant.end :]
        (folder / Path(file).name).write_text(source)


def first_to_fail(tests: list[str], number: int) -> str | None:
    for test in tests:
        try:
            subprocess.run(
                [test, "--abort"],
                env=os.environ | {"MUTANT": str(number)},
                capture_output=True,
                timeout=120,
                check=True,
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
            return Path(test).name
    return None


def hunt(tests: list[str], mutants: list[Mutant]) -> None:
    if failed := first_to_fail(tests, 0):
        sys.exit(f"error: the tests of {failed} fail without any fault")
    caught = 0
    for number, mutant in enumerate(mutants, 1):
        catcher = first_to_fail(tests, number)
        caught += catcher is not None
        print(f"{number:3} {catcher or 'SURVIVED':9} {mutant.describe()}", flush=True)
    print(f"The tests caught {caught} of {len(mutants)} mutants.")
    sys.exit(caught < LEAST_SHARE * len(mutants))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--plant", type=Path, help="write the RTL with its faults here")
    parser.add_argument("tests", nargs="*", help="or run these, built from that RTL, with each fault")
    arguments = parser.parse_args()
    files = Path("rtl/files.f").read_text().split()
    mutants = choose(files, arguments.count, arguments.seed)
    if arguments.plant:
        plant(arguments.plant, files, mutants)
    else:
        hunt(arguments.tests, mutants)


if __name__ == "__main__":
    main()
