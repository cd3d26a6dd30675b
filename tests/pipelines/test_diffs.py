from harness.pipelines.diffs import MOST_LINES, WIDTH, short_diff


def changed(before, after, focus=()):
    lines = short_diff("\n".join(before), "\n".join(after), ("a", "b"), focus).split("\n")[2:]
    return [line for line in lines if not line.startswith("@@")]


def test_values_that_are_only_renumbered_are_no_change():
    before = ["%0 = toy.a", "%1 = toy.b %0", "toy.c %1"]
    after = ["%0 = toy.new", "%1 = toy.a", "%2 = toy.b %1", "toy.c %2"]
    assert changed(before, after) == ["+%0 = toy.new"]


def test_operands_that_change_places_show_beside_another_change():
    before = ["%0 = toy.a", "%1 = toy.b", "toy.join %0, %1"]
    after = ["%0 = toy.new", "%1 = toy.a", "%2 = toy.b", "toy.join %2, %1"]
    assert changed(before, after) == ["+%0 = toy.new", "-toy.join %0, %1", "+toy.join %2, %1"]


def test_a_long_diff_is_cut_to_the_lines_in_focus():
    before, after = ([f"{dialect}.op{number}" for number in range(300)] for dialect in ("high", "low"))
    lines = changed(before, after, ["high.op150", "low.op200"])
    assert {"-high.op150", "+low.op200"} <= set(lines) and len(lines) <= MOST_LINES


def test_long_lines_still_show_where_they_differ():
    removed, added = changed([f"toy.a {'x' * 500} left {'y' * 500}"], [f"toy.a {'x' * 500} right {'y' * 500}"])
    assert " left " in removed and " right " in added and len(added) <= WIDTH + 1


def test_equal_modules_have_no_diff():
    assert short_diff("a\n", "a\n", ("a", "b")) is None
