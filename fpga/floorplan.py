#!/usr/bin/env python3
"""Gives the 8x8 core's block RAMs, and its PEs' multipliers, their sites on an ECP5-85F, in a copy of the netlist.

Left to itself, nextpnr scatters some far from their logic, and a block RAM has no time for a long wire. With these
fixed, the logic gathers around them. The part has four rows of 52 block RAMs. The array takes the three that have a row
of multipliers above them, and the shared units the last.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SIDE = 8
RAM_Y = (22, 46, 70, 82)
MULTIPLIER_Y = (10, 34, 58)
CELLS = 184 + SIDE * SIDE
SHARED_ROW = 3
PES_IN_BAND = 3  # of one column of the array, beside each other in a row of sites
TABLE_SITES = 4  # at the left end, beside the array's column 0

# From left to right. The array halves of control memory have little logic around them, so in the middle they leave
# room for that of the I/O controller and of the control unit. The groups order the RAMs of a kind.
IO_CONTROLLER = (r"u_dma\.u_commands.*\.(\d+)", r"u_dma\.gen_lane\[(\d+)\].*\.(\d+)")
CONTROL_UNIT = (
    r"u_ops\.g_bank.*\.(\d+)",
    r"u_data_memory\.g_lane\[(\d+)\].*\.(\d+)",
    r"u_front\.g_bank.*\.(\d+)",
)
PE = r"g_row\[(\d+)\]\.g_column\[(\d+)\]\.u_pe\."
LOCAL_MEMORY = PE + r"u_memory.*\.(\d+)"
MULTIPLIER = PE + r"u_mac.*"
TABLE = r"g_tables\[(\d+)\]\..*"


def group_x(number: int) -> int:
    """Sites come in groups of four, with a wider gap at the middle of the chip."""
    return 4 + 9 * (number // 4) + (2 if number >= 28 else 0)


def ram_site(row: int, number: int) -> str:
    return f"X{group_x(number) + 2 * (number % 4)}/Y{RAM_Y[row]}/EBR{number % 4}"


def multiplier_site(row: int, number: int) -> str:
    offset = (0, 1, 4, 5)[number % 4]
    return f"X{group_x(number) + offset}/Y{MULTIPLIER_Y[row]}/MULT18_{offset}"


def folded(position: int) -> int:
    """Lays a ring out as 0, 7, 1, 6 and so on, which keeps all neighbours within two places."""
    return min(2 * position, 2 * (SIDE - position) - 1)


def matching(pattern: str, names: list[str]) -> list[tuple[list[int], str]]:
    found = (re.search(pattern + "$", name) for name in names)
    return sorted(([int(number) for number in match.groups()], match.string) for match in found if match)


def place_at(down: int, across: int) -> tuple[int, int]:
    """The row of sites for that place in the folded array, and the first of its two there."""
    band, place = divmod(down, PES_IN_BAND)
    return band, TABLE_SITES + 2 * (PES_IN_BAND * across + place)


def place_of_pe(row: int, column: int) -> tuple[int, int]:
    return place_at(folded(row), folded(column))


def in_order(patterns: tuple[str, ...], names: list[str]) -> list[str]:
    return [name for pattern in patterns for _, name in matching(pattern, names)]


def spare_sites() -> list[str]:
    """Each column of the array leaves a PE's two sites empty in its last row."""
    places = [place_at(SIDE, across) for across in range(SIDE)]
    return [ram_site(band, first + half) for band, first in places for half in range(2)]


def sites_of(names: list[str], leaves_corner: bool) -> Iterator[tuple[str, str]]:
    for (row, column, half), name in matching(LOCAL_MEMORY, names):
        band, number = place_of_pe(row, column)
        yield name, ram_site(band, number + half)
    for (row, column), name in matching(MULTIPLIER, names):
        yield name, multiplier_site(*place_of_pe(row, column))
    for (table,), name in matching(TABLE, names):
        yield name, ram_site(min(folded(2 * table), folded(2 * table + 1)) // PES_IN_BAND, table)
    queues = in_order(IO_CONTROLLER, names)
    for number, name in enumerate(queues):
        yield name, spare_sites()[number - len(queues)] if leaves_corner else ram_site(SHARED_ROW, number)
    for number, name in enumerate(in_order(CONTROL_UNIT, names), len(queues)):
        yield name, ram_site(SHARED_ROW, number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("netlist", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument(
        "--leave-corner",
        action="store_true",
        help="for a DRAM controller at the bottom left, which pushes the I/O controller to the right",
    )
    arguments = parser.parse_args()
    netlist = json.loads(arguments.netlist.read_text())
    (cells,) = [module["cells"] for module in netlist["modules"].values() if "top" in module["attributes"]]
    names = [name for name, cell in cells.items() if cell["type"] in ("DP16KD", "MULT18X18D")]
    sites = dict(sites_of(names, arguments.leave_corner))
    if len(sites) != CELLS:
        sys.exit(f"error: the floorplan is for {CELLS} cells, and knows {len(sites)} of this core's")
    for name, place in sites.items():
        cells[name]["attributes"]["BEL"] = place
    arguments.output.write_text(json.dumps(netlist))


if __name__ == "__main__":
    main()
