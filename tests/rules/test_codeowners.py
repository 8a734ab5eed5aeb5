import pytest

from bot.rules.codeowners import code_owners

FILE = """\
# Everything else
*           @olivia
*.py        @bob @acme/python bob@example.com # the code
/docs/      @rita
/generated/
\\          @nobody
""".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("paths", "owners"),
    [
        (["Makefile"], ["olivia"]),
        (["shop/tax.py", "shop.py"], ["bob", "acme/python"]),
        (["docs/conf.py"], ["rita"]),
        (["generated/api.py"], []),
    ],
)
def test_the_last_matching_line_names_the_owners(paths, owners):
    assert code_owners(FILE, paths) == owners
