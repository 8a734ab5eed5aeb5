import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bot.rules.config import parse_config
from bot.rules.findings import UsageError

CLEAN = '[project.shop]\nroot = "."\nadapter = "pytest"\n\n[bot]\nowners = ["ada"]\n'


@pytest.mark.parametrize(
    "saved", [CLEAN.replace("\n", "\r\n"), "\ufeff" + CLEAN, CLEAN.rstrip(), "later = 1\n" + CLEAN]
)
def test_a_file_as_people_save_it_reads_the_same(saved):
    assert parse_config(saved.encode()) == parse_config(CLEAN.encode())


@pytest.mark.parametrize(
    ("content", "line", "fix"),
    [
        (CLEAN.replace('"ada"', "\u201cada\u201d").encode(), 6, "straight quotes"),
        (CLEAN.replace('["ada"]', '"ada"').encode(), 6, 'owners = ["a", "b"]'),
        (CLEAN.replace("owners", "owner").encode(), 6, "Did you mean owners?"),
        (CLEAN.replace('adapter = "pytest"', "").encode(), 1, "Add adapter"),
        (CLEAN.replace('"."', '"../other"').encode(), 2, "inside the repository"),
        (CLEAN.encode("utf-16"), 1, "UTF-8"),
        (f'{CLEAN}[bot.severity]\nweak_test = "note"\n'.encode(), 8, "Did you mean weak_tests?"),
        (f'{CLEAN}[artifact.api]\npath = "a"\nproduced_by = "shops"\n'.encode(), 9, "Did you mean shop?"),
        (b"#" * 200_000, 1, "Shorten"),
    ],
    ids=range(9),
)
def test_a_mistake_gets_its_line_and_its_fix(content, line, fix):
    with pytest.raises(UsageError) as raised:
        parse_config(content)

    assert raised.value.finding.line == line
    assert fix in raised.value.finding.fix


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.binary(max_size=4))
def test_any_damage_gives_a_config_or_a_line_of_the_file(start, length, inserted):
    damaged = CLEAN.encode()[:start] + inserted + CLEAN.encode()[start + length :]
    try:
        assert parse_config(damaged).bot.mode == "enforce"
    except UsageError as error:
        assert 1 <= error.finding.line <= damaged.count(b"\n") + 1
