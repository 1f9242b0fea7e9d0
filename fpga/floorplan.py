#!/usr/bin/env python3
"""Gives each block RAM of the 8x8 core its site on an ECP5-85F, in a copy of Yosys's netlist.

Left to itself, nextpnr scatters some far from their logic, and a block RAM has no time for a long wire. With these
fixed, the logic gathers around them. The part has four rows of 52: the array takes three, and the shared units the last.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SIDE = 8
ROW_Y = (22, 46, 70, 82)
BLOCK_RAMS = 184
SHARED_ROW = 3
PES_IN_BAND = 3  # of one column of the array, beside each other in a row of sites
TABLE_SITES = 4  # at the left end, beside the array's column 0

# From left to right. The array halves of control memory have little logic around them, so in the middle they leave
# room for that of the I/O controller and of the control unit. The groups order the RAMs of a kind.
SHARED = (
    r"u_dma\.u_commands.*\.(\d+)",
    r"u_dma\.gen_lane\[(\d+)\].*\.(\d+)",
    r"u_ops\.g_bank.*\.(\d+)",
    r"u_data_memory\.g_lane\[(\d+)\].*\.(\d+)",
    r"u_front\.g_bank.*\.(\d+)",
)
PE = r"g_row\[(\d+)\]\.g_column\[(\d+)\]\.u_pe\..*\.(\d+)"
TABLE = r"g_tables\[(\d+)\]\..*"


def site(row: int, number: int) -> str:
    """Sites come in fours, with a wider gap at the middle of the chip."""
    x = 4 + 9 * (number // 4) + 2 * (number % 4) + (2 if number >= 28 else 0)
    return f"X{x}/Y{ROW_Y[row]}/EBR{number % 4}"


def folded(position: int) -> int:
    """Lays a ring out as 0, 7, 1, 6 and so on, which keeps all neighbours within two places."""
    return min(2 * position, 2 * (SIDE - position) - 1)


def matching(pattern: str, names: list[str]) -> list[tuple[list[int], str]]:
    found = (re.search(pattern + "$", name) for name in names)
    return sorted(([int(number) for number in match.groups()], match.string) for match in found if match)


def sites_of(names: list[str]) -> Iterator[tuple[str, str]]:
    for (row, column, half), name in matching(PE, names):
        band, place = divmod(folded(row), PES_IN_BAND)
        yield name, site(band, TABLE_SITES + 2 * (PES_IN_BAND * folded(column) + place) + half)
    for (table,), name in matching(TABLE, names):
        yield name, site(min(folded(2 * table), folded(2 * table + 1)) // PES_IN_BAND, table)
    shared = [name for pattern in SHARED for _, name in matching(pattern, names)]
    for number, name in enumerate(shared):
        yield name, site(SHARED_ROW, number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("netlist", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    netlist = json.loads(arguments.netlist.read_text())
    (cells,) = [module["cells"] for module in netlist["modules"].values() if "top" in module["attributes"]]
    sites = dict(sites_of([name for name, cell in cells.items() if cell["type"] == "DP16KD"]))
    if len(sites) != BLOCK_RAMS:
        sys.exit(f"error: the floorplan is for {BLOCK_RAMS} block RAMs, and knows {len(sites)} of this core's")
    for name, place in sites.items():
        cells[name]["attributes"]["BEL"] = place
    arguments.output.write_text(json.dumps(netlist))


if __name__ == "__main__":
    main()
