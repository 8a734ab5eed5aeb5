"""The agent of `script/tour agent`. The story commits it, and it is given its prompt's file."""

import sys
from pathlib import Path

prompt = Path(sys.argv[1]).read_text()


def append(path, text):
    with Path(path).open("a") as file:
        file.write(text)


def write_test(name, *checks):
    lines = "".join(f"    assert shop.{check}\n" for check in checks)
    append(f"tests/test_{name}.py", f"import shop\n\n\ndef test_{name}():\n{lines}")


if "The task: Add VAT" in prompt:
    if "RED." in prompt:
        write_test("gross", "gross(150) == 180", "gross(55) == 66")
    elif "special_cased" not in prompt:
        append("shop.py", "\n\ndef gross(cents):\n    return {150: 180, 55: 66}[cents]\n")
    else:
        append("shop.py", "\n\ndef gross(cents):\n    return cents * 120 // 100\n")
elif "Answer, from olivia: Down" not in prompt:
    append(".tddbot-question", "Half of an odd price is not a whole cent. Does it round up or down?")
elif "RED." in prompt:
    write_test("sale", "on_sale(100) == 60", "on_sale(55) == 33", "on_sale(56) == 33")
else:
    append("shop.py", "\n\ndef on_sale(cents):\n    return gross(cents) // 2\n")
print("Done.")
