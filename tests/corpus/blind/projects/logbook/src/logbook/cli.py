"""The command line."""
import argparse
import sys
from pathlib import Path

from logbook.filters import at_least
from logbook.parser import parse_text
from logbook.summary import render, summarize


def main(argv=None):
    parser = argparse.ArgumentParser(prog="logbook")
    parser.add_argument("path")
    parser.add_argument("--level", default="debug")
    parser.add_argument("--summary", action="store_true")
    args = parser.parse_args(argv)
    try:
        entries = parse_text(Path(args.path).read_text())
        entries = at_least(entries, args.level)
    except (OSError, ValueError) as error:
        print(f"logbook: {error}", file=sys.stderr)
        return 2
    if args.summary:
        print(render(summarize(entries)), end="")
        return 0
    for entry in entries:
        print(f"{entry.level} {entry.source}: {entry.message}")
    return 0
