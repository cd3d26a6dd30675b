from harness.report.markdown import escape, fenced


def test_markup_is_escaped_and_a_word_with_an_underscore_is_not():
    assert escape("_a_ snake_case <b>\n#1") == r"\_a\_ snake_case &lt;b&gt; \#1"


def test_a_fence_is_longer_than_any_inside_it():
    assert fenced("````\n") == "`````text\n````\n`````"
