#!/usr/bin/env python3
"""Reads what Yosys and nextpnr left in a build folder.

`area` prints it and fails over the budget, `save` writes area.json, and `clock` writes report.json and fails below
the floor or if a path between two clocks is too slow.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

DEVICE = {"lut4": 83_640, "ff": 83_640, "dsp": 156, "bram": 208}  # an ECP5-85F
BUDGET = DEVICE | {"lut4": DEVICE["lut4"] * 85 // 100}

# What a cell takes of which resource
COSTS = {
    "LUT4": ("lut4", 1),
    "CCU2C": ("lut4", 2),
    "TRELLIS_DPR16X4": ("lut4", 6),
    "TRELLIS_FF": ("ff", 1),
    "MULT18X18D": ("dsp", 1),
    "DP16KD": ("bram", 1),
}

# The modules of fpga/units.ys. Any other counts with the one that contains it.
UNITS = {
    "tw_pe": "PEs",
    "tw_reducer": "Adder trees and votes",
    "tw_array": "Issue, broadcast, tables, lanes",
    "tw_cu": "Control unit",
    "tw_dma": "I/O controller",
    "tw_host": "Host interface",
}
OUTSIDE = "Around the core"


def load(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text()))


def area_by_unit(statistics: dict[str, Any]) -> dict[str, Counter[str]]:
    modules = {name.lstrip("\\"): module["num_cells_by_type"] for name, module in statistics["modules"].items()}
    areas: dict[str, Counter[str]] = {unit: Counter() for unit in [*UNITS.values(), OUTSIDE]}

    def add(module: str, copies: int, unit: str) -> None:
        unit = UNITS.get(module.split("$")[0], unit)
        for cell, count in modules[module].items():
            if cell in modules:
                add(cell, copies * count, unit)
            elif cell in COSTS:
                resource, cost = COSTS[cell]
                areas[unit][resource] += copies * count * cost

    (top,) = set(modules).difference(*modules.values())
    add(top, 1, OUTSIDE)
    return areas


def total_area(folder: Path) -> dict[str, int]:
    """Counts the flattened netlist, which has lost the few cells that no other unit reads."""
    total = sum(area_by_unit(load(folder / "cells.json")).values(), Counter[str]())
    return {resource: total[resource] for resource in DEVICE}


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:<32}" + "".join(f"{cell:>8}" for cell in cells))


def report_area(folder: Path) -> None:
    total = total_area(folder)
    print_row("ECP5", [resource.upper() for resource in DEVICE])
    for unit, area in [*area_by_unit(load(folder / "units.json")).items(), ("Total", total), ("Budget", BUDGET)]:
        print_row(unit, [f"{area[resource]:,}" for resource in DEVICE])
    print_row("Share of an 85F", [f"{total[resource] / DEVICE[resource]:.0%}" for resource in DEVICE])
    excess = [f"{total[name]:,} {name} (at most {BUDGET[name]:,})" for name in DEVICE if total[name] > BUDGET[name]]
    if excess:
        sys.exit(f"error: the design is over its area budget: {', '.join(excess)}")


def signal_of(net: str) -> str:
    """Drops what synthesis appended to the name of the nearest signal."""
    return re.split(r"_(?:LUT4|TRELLIS|CCU2C|DP16KD|MULT18X18D)|\$", net)[0]


def critical_path(timing: dict[str, Any], clock: str) -> dict[str, Any]:
    (steps,) = [path["path"] for path in timing["critical_paths"] if clock in path["from"] and clock in path["to"]]
    wires = [step for step in steps if step["type"] == "routing"]
    return {
        "from": signal_of(steps[0]["to"]["cell"]),
        "to": signal_of(steps[-1]["to"]["cell"]),
        "ns": round(sum(step["delay"] for step in steps), 2),
        "routing_ns": round(sum(step["delay"] for step in wires), 2),
        "through": list(dict.fromkeys(signal_of(step["net"]) for step in wires)),
    }


def clock_name(net: str) -> str:
    return net.removeprefix("$glbnet$").split("$")[0]


def crossings(timing: dict[str, Any]) -> list[dict[str, Any]]:
    """nextpnr lists the slowest path from each clock to each other one, but does not judge it.

    The bits of a Gray code arrive in order if each takes less than a cycle of the clock that sends it.
    """
    found = []
    for path in timing["critical_paths"]:
        source, sink = (path[end].split()[-1] for end in ("from", "to"))
        if source != sink and source in timing["fmax"] and sink != "<async>":
            ns = round(sum(step["delay"] for step in path["path"]), 2)
            limit = round(1000 / timing["fmax"][source]["constraint"], 2)
            found.append({"from": clock_name(source), "to": clock_name(sink), "ns": ns, "limit_ns": limit})
    return found


def report_all_clocks(timing: dict[str, Any]) -> dict[str, Any]:
    clocks = {
        clock_name(net): {"asked_mhz": round(each["constraint"], 1), "routed_mhz": round(each["achieved"], 2)}
        for net, each in timing["fmax"].items()
    }
    print()
    print_row("Clocks in MHz", ["ASKED", "ROUTED"])
    for name, clock in clocks.items():
        print_row(name, [f"{mhz:g}" for mhz in clock.values()])
    paths = crossings(timing)
    for path in paths:
        print("From {from} to {to}: {ns} ns, of at most {limit_ns}".format_map(path))
    return {"clocks": clocks, "crossings": paths}


def report_clock(folder: Path, seed: int, floor: float, part: str, nextpnr: str) -> None:
    timing = load(folder / f"seed{seed}" / "timing.json")
    clock = min(timing["fmax"], key=lambda name: timing["fmax"][name]["achieved"] / timing["fmax"][name]["constraint"])
    path = critical_path(timing, clock)
    report = {
        "fmax_mhz": round(timing["fmax"][clock]["achieved"], 2),
        **total_area(folder),
        "part": part,
        "seed": seed,
        "tools": {"yosys": load(folder / "cells.json")["creator"], "nextpnr": nextpnr.splitlines()[-1]},
        "units": area_by_unit(load(folder / "units.json")),
        "critical_path": path,
        **(report_all_clocks(timing) if len(timing["fmax"]) > 1 else {}),
    }
    (folder / "report.json").write_text(json.dumps(report, indent=2) + "\n")
    print(f"\nClock: {report['fmax_mhz']} MHz with seed {seed}")
    print(f"Critical path: {path['ns']} ns, of which {path['routing_ns']} in wires")
    for signal in dict.fromkeys([path["from"], *path["through"], path["to"]]):
        print(f"  {signal}")
    print(f"Wrote {folder / 'report.json'}")
    if report["fmax_mhz"] < floor:
        sys.exit(f"error: {report['fmax_mhz']} MHz is below the floor of {floor:g} MHz")
    if any(each["ns"] > each["limit_ns"] for each in report.get("crossings", [])):
        sys.exit("error: a path between two clocks is too slow; try another SEED")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["area", "save", "clock"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--floor", type=float, default=0, help="the lowest clock that passes, in MHz")
    parser.add_argument("--part", default="unknown")
    parser.add_argument("--nextpnr", default="unknown", help="its version")
    arguments = parser.parse_args()
    if arguments.what == "area":
        report_area(arguments.folder)
    elif arguments.what == "save":
        (arguments.folder / "area.json").write_text(json.dumps(total_area(arguments.folder)) + "\n")
    else:
        report_clock(arguments.folder, arguments.seed, arguments.floor, arguments.part, arguments.nextpnr)


if __name__ == "__main__":
    main()
