"""The page, in real Chromium. Most tests share one tab, and load the page afresh in it."""

import json
import shutil
from dataclasses import asdict, replace
from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from harness.analysis.known.bugs import printed_by
from harness.analysis.known.index import BugIndex
from harness.analysis.overview import Overview
from harness.model.bisections import Bisection, Change, Step
from harness.model.commits import Crossing, Culprit, Range, Suspect, Symbols, Upstream, Vendor
from harness.model.repros import Expectation, Repro
from harness.report.files import write_reports
from harness.store.results import Results
from tests.support import bugs
from tests.support.bugs import EXIT, FATAL, FLIP, STALE, VIEW, dated
from tests.support.project import ROOT
from tests.support.queries import labelled
from tests.support.records import record, stored
from tests.support.suites import history, of_test

NASTY = "</script><img src=x onerror=alert(1)>'\"&"
LLVM = "https://github.com/llvm/llvm-project"
LONG = "20250601.1234.dev56"
WIDE, NARROW = {"width": 1280, "height": 500}, {"width": 360, "height": 700}


def add_bisections(results):
    pinned = Range(LLVM, "a" * 40, "b" * 40, True, 214, f"{LLVM}/compare/aaa...bbb")
    suspect = Suspect(LLVM, "c" * 40, "Take the GIL in the deleter", ("adds PyGILState_Ensure",))
    change = Change("1.0", "2.0", sentence="It broke in 2.0.", compare="javascript:alert(1)", notes=(NASTY,))
    change = replace(change, symbols=Symbols(("Py_Initialize",)), upstream=(pinned,), suspects=(suspect,))
    trail = (Step("1.0", "clean", 3, "good"), Step("2.0", "hang", 3, "bad"))
    results.add_bisection(Bisection("lend", "toy", "3.11.7", "", True, (change,), trail))
    timed = (Step("3.12.3", "clean", 3, "good", figure=1.0), Step("3.12.4", "slow", 3, "bad", figure=4.0, position=1))
    culprit = Change("3.12.3", "3.12.4", sentence="It slowed.", culprit=Culprit("d" * 40, "Intern less"))
    results.add_bisection(Bisection("view", "python", "3.12.4", "", True, (culprit,), timed, unit="s", limit=2.0))
    results.add_bisection(Bisection("gone", "two environments", "3.11.7", "Both ends pass.", False))
    crossing = Crossing("broke", LLVM, "It came with one of 214 commits.", pinned, (Vendor("toy", "1", "2", pinned),))
    results.add_upstream(Upstream("lend", (crossing,)))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The last run measured a new build, in which one bug came and another went."""
    folder = tmp_path_factory.mktemp("report")
    bugs.measure(folder)
    nasty = Repro(NASTY, NASTY, NASTY, "", summary=NASTY, note=NASTY, links=("javascript:alert(1)",))
    texts = dict.fromkeys(["signature", "stderr", "ir", "last_pass", "python_stack"], NASTY)
    picky = Repro("picky", "picky.py", "", "", expectations=(Expectation(("other",), ("hang",)),))
    others = [dated("1.0", "error", repro=NASTY, package="other", **texts)]
    others += [dated("1.0", "hang", repro="picky", package="other", counts={"hang": 19, "clean": 1})]
    on_long = {"repro": "picky", "package": "other", "released": "2025-06-01"}
    others += [record(LONG, "clean", counts={"clean": 5}, **on_long), record(LONG, "segfault", "3.13.0", **on_long)]
    stored(folder, others, [nasty, picky])
    newest = {"lend": "clean", "stale": "segfault", "view": "error", "flip": "clean"}
    results = stored(folder, [dated("7.0", outcome, repro=name) for name, outcome in newest.items()])
    add_bisections(results)
    return results


@pytest.fixture(scope="module")
def report(results):
    folder = results.folder / "reports"
    (folder / "reduced").mkdir(parents=True)
    (folder / "reduced/lend.py").write_text(f"toy.Blob.get_from_buffer(b'')  # {NASTY}")
    return write_reports(results, folder).as_uri()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def tab(browser):
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("request", lambda sent: "/index.html" in sent.url or problems.append(sent.url))
    return page, problems


@pytest.fixture
def visit(tab, report):
    """Loads a view, and afterwards checks that the page logged no error and asked for nothing else."""
    page, problems = tab

    def visit(url=None, size=WIDE, scheme="light", **state):
        page.goto("about:blank")
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.goto(url or f"{report}#{urlencode(state)}")
        return page

    problems.clear()
    yield visit
    assert problems == []


def cells(page):
    return page.locator("#grid .cells a:visible")


def test_the_overview_names_bugs_sorts_and_says_what_is_left_and_what_moved(visit):
    page = visit()
    expect(page.locator("#newest div").first.locator("dt, dd")).to_have_text(["toy 7.0", STALE, VIEW])
    expect(page.locator("#last-run")).to_contain_text("UTC, and measured 4 cells of flip, lend, stale, view, on")
    expect(page.locator(".moved li")).to_have_text(
        [f"Came {VIEW}: toy 7.0, Python 3.11", f"Went {FLIP}: toy 7.0, Python 3.11"]
    )
    expect(page.locator("#overview tr", has_text=EXIT).locator("td")).to_contain_text(
        ["hang fatal", "fixed", "toy 2.0 to 4.0", "2025-02", "149414"]
    )
    expect(page.locator("#overview .state")).to_have_text(["open", "open", "unknown", "fixed", "fixed", "fixed"])
    titles = page.locator("#overview tbody th")
    for expected in ([NASTY, FLIP, VIEW, EXIT, "picky", STALE], [STALE, "picky", EXIT, VIEW, FLIP, NASTY]):
        page.get_by_role("button", name="Bug").click()
        expect(titles).to_have_text(expected)
    expect(visit(page.url).locator("#overview tbody th").first).to_have_text(STALE)


def test_search_shows_strong_weak_and_no_matches(visit):
    page = visit()
    matches = page.locator("#matches")
    page.locator("#q").fill(bugs.ILLEGAL.format("cumsum"))
    expect(matches).to_contain_text("No strong match")
    expect(matches.locator(".weak > a").first).to_have_text(VIEW)
    page.locator("#q").fill("ZeroDivisionError: division by zero")
    expect(matches).to_contain_text("No known bug matches")
    page.locator("#q").fill("toy 3.0 on Python 3.13")
    matches.get_by_role("link", name="toy 3.0").click()
    expect(page.locator("#build-title")).to_have_text("toy 3.0 on Python 3.13")
    page.go_back()
    page.locator("#q").fill("script hangs at exit after export_and_import")
    page.wait_for_url(lambda url: "export_and_import" in url)
    expect(visit(page.url).locator("#matches .strong > a")).to_have_text([EXIT])
    matches.get_by_role("link", name=EXIT).click()
    expect(page.locator("#cards h2:visible")).to_have_text(EXIT)


def test_a_long_paste_is_read_to_its_end_and_a_cut_is_said(visit):
    page = visit()
    # Playwright's `fill` would type it a line at a time.
    paste = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }"
    page.locator("#q").evaluate(paste, f"{'-' * 999}\n" * 1_100 + FATAL)
    expect(page.locator("#matches .strong > a")).to_have_text([EXIT])
    expect(page.locator("#matches")).to_contain_text("only its first and last 500,000 characters")


def assert_same_answers(page, index, queries):
    theirs = page.evaluate("queries => queries.map(search)", queries)
    for query, matches in zip(queries, theirs, strict=True):
        assert matches == [asdict(match) | {"evidence": list(match.evidence)} for match in index.search(query)], query


def test_the_script_answers_as_the_command_does(visit, results):
    assert_same_answers(visit(), BugIndex.of(Overview(results)), [*bugs.STRONG, *bugs.WEAK, *bugs.UNRELATED])


def test_the_committed_results_answer_real_questions_alike_in_both(visit, tmp_path):
    results = Results(ROOT / "results")
    overview = Overview(results)
    page = visit(write_reports(results, tmp_path).as_uri())
    asked = [*labelled("tuning"), *labelled("held_out"), *bugs.STRONG, *bugs.WEAK]
    asked += ["iree 3.2 hangs", "LLVM 21.1.9", "circt==9.0 aborts", "torch-mlir 20250601.1", "iree-compiler 20240101.1"]
    outputs = sorted({printed_by(record) for record in overview.records})
    assert_same_answers(page, BugIndex.of(overview), [*asked, *outputs[::2]])


def test_the_view_by_build_has_a_link_and_one_best_version(visit, results):
    page = visit()
    page.get_by_role("link", name="By build").click()
    page.locator("#build-build").select_option("toy==3.0")
    page.get_by_label("On Python").select_option("3.11")
    visit(page.url)
    expect(page.locator("#build-body")).to_contain_text("2025-03-01. It has 1 known bug, and may have 2 more.")
    expect(page.locator("#best")).to_contain_text("Move from this build to toy==5.0. That has 1 known bug, against 1.")
    expect(page.locator("#best .copy")).to_have_text("toy==5.0")
    expect(page.locator("#best li")).to_have_text([STALE])
    rows = page.locator("#build-body tbody tr")
    expect(rows.first.locator("th, td")).to_have_text([EXIT, "has it inferred", "free of it measured"])
    expect(rows.nth(1).locator("th, td")).to_have_text([STALE, "unknown not run", "has it measured"])
    rows.nth(1).get_by_role("link", name="measured").click()
    expect(page.get_by_role("dialog")).to_contain_text("stale on toy 5.0")
    expect(visit(build="toy==9").locator("#by-build")).to_contain_text("not in these results")
    expect(visit(build="toy==2.0", python="3.9").locator("#by-build")).to_contain_text("No toy build was run")


def test_a_bug_has_its_conclusion_frames_reduced_script_and_commits(visit):
    page = visit(bug=EXIT)
    card = page.locator("#cards .card:visible")
    expect(card).to_contain_text("toy 2.0 to 4.0 hang at exit on Python 3.11, and die with a fatal error at exit on")
    expect(card).to_contain_text("Collect first works in 1 of 1 bad cell")
    expect(card.locator("code.copy")).to_have_text("toy==5.0")
    example = card.locator(".example").inner_text()
    assert example.index('> File "lend.py", line 3') < example.index("#1 take_gil")
    expect(card.locator(".reduced")).to_have_text(f"toy.Blob.get_from_buffer(b'')  # {NASTY}")
    expect(card).to_contain_text("It came with one of 214 commits.")
    search = page.locator("#bisections .card:visible")
    for text in ("Newly imported: Py_Initialize", "Suspects, not tested", "adds PyGILState_Ensure", NASTY):
        expect(search).to_contain_text(text)
    links = search.locator("dd a").evaluate_all("links => links.map(link => link.href)")
    assert links == [f"{LLVM}/compare/aaa...bbb", f"{LLVM}/commit/{'c' * 40}"]
    search.get_by_role("link", name="2.0 bad").click()
    expect(page.get_by_role("dialog")).to_contain_text("lend on toy 2.0, Python 3.11.7")
    page.keyboard.press("Escape")
    card.get_by_role("link", name="Every cell, with 1 more build").click()
    expect(page.locator(".repro:visible h3")).to_have_text(["lend"])
    page.get_by_role("link", name="Bisections").click()
    for text in ("across Python releases", "Broken by", "Intern less", "4 s, bad", "Both ends pass."):
        expect(page.locator("#bisections")).to_contain_text(text, use_inner_text=True)
    expect(visit(bug="no such").locator("#no-bug")).to_be_visible()


def test_the_table_is_on_the_first_screen_and_a_bug_opens_with_it_and_a_command(visit, tmp_path):
    page = visit(write_reports(Results(ROOT / "results"), tmp_path).as_uri(), size={"width": 1280, "height": 900})
    expect(page.locator("#table thead th")).to_have_text(["Python", "3.9", "3.10", "3.11", "3.12", "3.13"])
    expect(page.locator("#table table")).to_be_in_viewport(ratio=1)
    page.locator("#table h2 a").click()
    card = page.locator("#cards .card:visible")
    expect(card.locator(".compatibility table")).to_be_in_viewport(ratio=1)
    expect(card.locator(".command")).to_contain_text("uv run --python 3.1")
    expect(card.locator(".trying .file pre")).to_contain_text('"iree-base-compiler==3.6.0"')
    card.locator(".compatibility a.hang").first.click()
    page.get_by_role("dialog").get_by_role("link", name="resnet18: hang").click()
    expect(page.locator("#evidence-title")).to_contain_text("resnet18 on iree-base-compiler 3.3.0")


def test_a_timeline_mark_can_be_followed_by_keyboard_and_mouse(visit):
    page = visit(bug=EXIT)
    marks, caption = page.locator(".lane a:visible"), page.locator(".caption:visible")
    states = marks.evaluate_all("marks => marks.map(mark => mark.className.slice(5))")
    assert states == ["clean", "bad", "bad inferred", "bad", "clean", "clean", "clean"]
    page.locator(".trying summary:visible").last.focus()
    page.keyboard.press("Tab")
    expect(caption).to_have_text("toy 2.0, 2025-02-01: has the bug (hang on 3.11, fatal on 3.13)")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("toy 2.0, released on 2025-02-01")
    expect(dialog.locator("h3").first).to_have_text("Python frames")
    expect(dialog.locator("mark")).to_have_text('> File "lend.py", line 3 in <module>')
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    expect(caption).to_have_text("toy 3.0, 2025-03-01: has the bug (inferred from both neighbours)")
    marks.nth(4).hover()
    expect(caption).to_contain_text("toy 5.0, 2025-05-01: does not have the bug")
    marks.nth(2).click()
    expect(page.locator("#build-title")).to_have_text("toy 3.0")


def test_a_mark_says_what_its_colour_says_and_its_label_fits_a_phone(visit):
    page = visit(bug="picky", size=NARROW)
    words = f"other {LONG}, 2025-06-01: does not have the bug (clean on 3.11)"  # it segfaults on 3.13
    expect(page.locator(".lane a.clean:visible")).to_have_attribute("title", words)
    lane, label = (page.locator(f"{part}:visible").last.bounding_box() for part in (".lane", ".edge"))
    assert lane["x"] <= label["x"] < label["x"] + label["width"] <= lane["x"] + lane["width"]


def test_the_grid_filters_by_keyboard_and_its_cells_have_links(visit, report):
    page = visit(report + "#grid")
    page.get_by_label("Repro", exact=True).select_option("lend")
    page.get_by_label("Python", exact=True).select_option("3.13")
    expect(cells(page)).to_have_text(["clean", "fatal", "fatal", "clean", "clean"])
    page.get_by_label("Family").select_option("other")
    expect(page.locator("#shown")).to_have_text("No cell matches.")
    page.go_back()
    page.go_back()
    expect(page.locator(".cells thead th:visible")).to_have_text(["toy", "Python 3.11", "Python 3.13"])
    page.locator("summary:visible").focus()
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    command = "repro-matrix matrix --fresh --repro=lend.py --build=toy==2.0 --python=3.11"
    expect(page.get_by_role("dialog")).to_be_visible()
    visit(page.url)
    for text in ("lend on toy 2.0, Python 3.11.7", "exit", "#1 take_gil", "numpy==2.0", "UTC", command):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(page).to_have_url(report + "#repro=lend")
    page.get_by_role("button", name="Clear").click()
    expect(cells(page)).to_have_count(34)
    expect(visit(cell="constructor").get_by_role("dialog")).to_contain_text("No such cell")


def test_back_keeps_the_place_headers_stay_in_view_and_json_downloads(visit, results):
    page = visit(size={"width": 1280, "height": 120})
    link = page.locator("#overview tbody a").last
    link.evaluate("link => link.scrollIntoView({block: 'end'})")
    place = page.evaluate("scrollY")
    assert page.locator("#overview").bounding_box()["y"] < 0 == page.locator("#overview th").first.bounding_box()["y"]
    link.click()
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(page.locator("html")).to_have_js_property("scrollTop", place)
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    assert json.loads(download.value.path().read_text()) == json.loads(
        (results.folder / "reports/records.json").read_text()
    )


def test_whatever_a_repro_prints_or_is_named_stays_text(visit):
    page = visit(q=NASTY)
    page.locator("#matches").get_by_role("link", name=NASTY).click()
    page.locator(".compatibility td a:visible").click()
    expect(page.get_by_role("dialog").locator("pre").first).to_have_text(NASTY)
    page.get_by_role("dialog").get_by_role("link", name="other 1.0").click()
    expect(page.locator("#build-body")).to_contain_text(NASTY)
    expect(page.locator("img, a[href^=javascript]")).to_have_count(0)


def test_it_reads_without_javascript(browser, report):
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(report)
        expect(cells(page)).to_have_count(34)
        expect(page.locator("#cards .card:visible")).to_have_count(6)
        expect(page.locator("#changes")).to_contain_text("view, toy 7.0, Python 3.11.7: clean on 6.0 -> error")
        expect(page.locator("#filters")).to_be_hidden()


@pytest.mark.parametrize(("scheme", "size"), [("light", WIDE), ("dark", NARROW)])
def test_axe_finds_nothing_serious_and_nothing_overflows(visit, scheme, size):
    def check():
        assert page.locator("html").evaluate("root => root.scrollWidth") <= size["width"]
        found = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []

    page = visit(size=size, scheme=scheme, q="hang")
    page.evaluate(Axe().axe_script)  # once, since the views are all one page
    check()
    page.get_by_role("link", name="By build").click()
    check()
    page.locator("#build-body").get_by_role("link", name=EXIT).click()
    check()
    page.locator(".lane a.bad:visible").first.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    check()


def test_empty_and_partial_results_give_a_useful_page(visit, tmp_path):
    page = visit(write_reports(Results(tmp_path), tmp_path).as_uri())
    expect(page.locator("main")).to_contain_text("--profile quick")
    results = stored(tmp_path, [record("1.0", "inconclusive", reason="the disk is full")])
    visit(write_reports(results, tmp_path).as_uri()).locator("#overview a").click()
    expect(page.locator(".card:visible")).to_contain_text("the disk is full")


def test_a_suite_shows_its_changes_first_and_draws_only_some_of_its_rows(visit, tmp_path):
    rows = {f"t.py::many[{number}]": "pp" for number in range(120)} | {"t.py::known": "ff"}
    nasty = [of_test("1.0", NASTY, "p"), of_test("2.0", NASTY, "f", signature=NASTY, stderr=NASTY)]
    results = stored(tmp_path, [record("1.0", "hang"), *history(rows), *nasty])
    page = visit(write_reports(results, tmp_path / "reports").as_uri())
    expect(page.locator("main :is(h2, h3)").nth(1)).to_have_text("From 1.0 to 2.0: 1 newly fails")
    page.get_by_text("122 tests on 2 builds").click()
    names = page.locator(".tests tbody th")
    expect(names).to_have_text([NASTY])
    page.locator(".tests button").click()
    expect(page.locator(".opened pre")).to_have_text(NASTY)
    page.get_by_label("Tests", exact=True).select_option("all")
    expect(names).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(names).to_have_count(100)
    page.get_by_label("Id or message has").fill("valueerror")
    expect(names).to_have_text(["t.py::known"])
