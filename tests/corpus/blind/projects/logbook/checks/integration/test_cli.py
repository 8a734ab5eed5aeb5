from support import assert_golden


def test_summary_report(run, sample):
    code, out, _ = run(sample, "--summary")
    assert code == 0
    assert_golden(out, "summary.golden")


def test_level_option(run, sample):
    assert run(sample, "--level", "error") == (0, "ERROR api: upstream failed\n", "")


def test_missing_file(run, tmp_path):
    code, out, err = run(tmp_path / "absent.log")
    assert code == 2
    assert out == ""
    assert "absent.log" in err
