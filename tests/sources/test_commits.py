from harness.model.builds import Build, Commit, Family, RefRule
from harness.sources.commits import commit_of

FAMILY = Family("toy", ("toy",), refs=(RefRule(r"(\d+)\.0", "v{1}"), RefRule(".*", "main@{{date}}", exact=False)))


def test_the_wheels_own_commit_comes_first_then_the_first_rule_that_can_be_filled_in():
    assert commit_of(Build("toy", "3.0"), FAMILY, "abc") == Commit("abc", exact=True)
    assert commit_of(Build("toy", "3.0"), FAMILY, None) == Commit("v3", exact=True)
    assert commit_of(Build("toy", "3.1", released="2020-01-02T03"), FAMILY, None) == Commit("main@{2020-01-02}", False)
    assert commit_of(Build("toy", "3.1"), FAMILY, None) is None
