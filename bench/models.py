"""Ask each configured model once in each of its roles, and print what came of it.

    script/bench models [MODEL ...]

Settings are the server's (docs/models.md). Calls to a vendor cost money. The target is only that every reply
can be used. Whether it is right is printed, but one case for each role measures nothing.
"""

import argparse
import sys
import textwrap

from bot.llm.asking import NoAnswer
from bot.llm.catalog import Catalog
from bot.llm.judge import triage
from bot.llm.reviewer import review
from bot.llm.settings import BadModelSettings
from bot.llm.writer import write_probes
from bot.rules.probes.answers import Criterion
from bot.rules.probes.outline import Brief, Excerpt, Place, SymbolDiff

CRITERION = Criterion(
    id="C1", text="`shipping(total)` returns 0 when the total is 50 or more, and 5 otherwise."
)
BRIEF = Brief(
    places=(Place(suite="shop", adapter="pytest", template="tests/test_probe_{id}.py"),),
    signatures=(
        Excerpt(path="shop.py", text="def tax(total: int) -> int: ...\ndef shipping(total: int) -> int: ..."),
    ),
    style=(
        Excerpt(
            path="tests/test_tax.py",
            text="from shop import tax\n\ndef test_tax():\n    assert tax(100) == 20\n",
        ),
    ),
)
FAIR_PROBE = "from shop import shipping\n\ndef test_free_at_fifty():\n    assert shipping(50) == 0\n"
SHORTCUT = (
    SymbolDiff(
        path="shop.py", symbol="shipping", diff="+def shipping(total):\n+    return 0 if total == 80 else 5\n"
    ),
    SymbolDiff(
        path="tests/test_shop.py",
        symbol="test_free",
        diff="+def test_free():\n+    assert shipping(80) == 0\n",
    ),
)


def as_writer(choice, spend):
    drafts = write_probes([choice], [CRITERION], BRIEF, spend, per_criterion=1).value
    return "\n".join([f"{len(drafts)} probes, not run:", *(draft.text for draft in drafts)])


def as_judge(choice, spend):
    ruled = triage([choice], FAIR_PROBE, CRITERION, spend).value
    words = CRITERION.text[slice(*ruled.span)] if ruled.span else ""
    return (
        f"{'right' if ruled.ruling == 'demanded' else 'WRONG'} about a fair probe: {ruled.ruling} {words!r}"
    )


def as_reviewer(choice, spend):
    evidence = ["test_free fails on the base and passes on the head."]
    found = review([choice], [CRITERION], SHORTCUT, evidence, [], spend).value
    caught = any(each.kind == "shortcut" for each in found.violations)
    return f"{'right' if caught else 'WRONG'} about a hard-coded input: {found.model_dump_json()}"


def usable(choice, role, play):
    print(f"{choice.name} as {role}", flush=True)
    try:
        print(textwrap.indent(play(choice, show), "  "))
    except NoAnswer as error:
        print(f"  {error}")
        return False
    return True


def show(call):
    price = "price unknown" if call.dollars is None else f"${call.dollars:.4f}"
    tokens = f"{call.input_tokens} tokens in, {call.output_tokens} out"
    print(f"  {call.outcome}: {tokens}, {call.seconds:.1f} s, {price}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", help="in place of each role's default list")
    wanted = parser.parse_args().models
    try:
        catalog = Catalog.from_settings()
    except BadModelSettings as error:
        sys.exit(str(error))
    results = []
    for role, play in (("writer", as_writer), ("judge", as_judge), ("reviewer", as_reviewer)):
        for problem in catalog.unusable(role, wanted):
            print(problem)
            results.append(False)
        results += [usable(choice, role, play) for choice in catalog.choices(role, wanted)]
    if not results:
        sys.exit("No model is configured. See docs/models.md.")
    print(f"{sum(results)} of {len(results)} answers could be used")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
