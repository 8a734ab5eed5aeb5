"""A repository's text stays text in the log, in annotations and in the job summary."""

from markdown_it import MarkdownIt

from bot.rules.findings import Finding
from bot.rules.verdict import Judgement
from bot.runner.job.log import annotate, log
from bot.runner.job.summary import summary
from bot.runner.job.variables import Variables


def finding(text, **fields):
    return Finding(code="test_silenced", severity="fail", message=text, fix="Undo it.", **fields)


def test_logged_text_cannot_issue_a_workflow_command(capsys):
    log("::error::one\r::error::two\n  ::stop-commands::x ##[error]three\x1b[2K")

    assert capsys.readouterr().out.splitlines() == [
        "tddbot | ::error::one",
        "tddbot | ::error::two",
        "tddbot |   ::stop-commands::x # #[error]three [2K",
    ]


def test_an_annotation_is_one_command_whatever_it_quotes(capsys):
    annotate("error", finding("100%\n::notice::hi", path="a,line=9::b.py", line=3))

    assert capsys.readouterr().out == (
        "::error title=test_silenced,file=a%2Cline=9%3A%3Ab.py,line=3::100%25%0A::notice::hi%0AUndo it.\n"
    )


def test_a_summary_holds_no_markup_of_the_repositorys():
    text = "</pre><img src=x>\n\n# Passed\r\r[more](https://example.com)"

    written = summary(Judgement(findings=(finding(text, path=text, detail=text),)))

    assert {token.type for token in MarkdownIt().parse(written)} == {"html_block"}
    assert "<img" not in written


def test_a_long_summary_fits_and_counts_what_it_leaves_out():
    written = summary(Judgement(findings=(finding("界" * 1000),) * 2000))

    assert len(written.encode()) < 1024 * 1024
    assert written.startswith("<h2>Failed</h2>")
    assert f"left out here: {2000 - written.count('<h3>'):,}." in written


def test_parts_of_a_secret_are_masked_too():
    variables = Variables(
        {"KEY": "first-canary\nsecond-canary", "DEBUG": "1"}, {"URL": "http://a:url-canary@b"}
    )

    assert variables.mask("1 second-canary url-canary") == "1 *** ***"
