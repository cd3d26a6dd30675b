"""The page, in real Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from harness.model.bisections import Bisection, Change, Step
from harness.model.builds import Build
from harness.model.repros import Repro
from harness.report.files import write_reports
from harness.store.results import Results
from tests.support.project import ROOT
from tests.support.records import record, stored

NASTY = "</script><img src=x onerror=alert(1)>'\"&"
FATAL = "Fatal Python error: _PyImport_Init: global import state already initialized"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")

    def dated(version, outcome, **fields):
        return record(version, outcome, released=f"2025-0{version[0]}-01T00:00:00Z", **fields)

    repros = [Repro("bug", "bug.py", "import toy", "", bug="Dies at exit", workarounds={"collect": "Collect first"})]
    repros.append(Repro(NASTY, NASTY, NASTY, "", summary=NASTY, note=NASTY, links=("javascript:alert(1)",)))
    records = [dated(version, "clean", python=python) for version in ("1.0", "5.0") for python in ("3.11.7", "3.13.0")]
    for version in ("2.0", "4.0"):
        records.append(dated(version, "hang", phase="exit", stack="#0 take_gil", installed={"numpy": "2.0"}))
        records.append(dated(version, "fatal", python="3.13.0", signature=FATAL, counts={"fatal": 7, "clean": 13}))
    records.append(dated("2.0", "clean", workaround="collect"))
    stored(folder, [dated("2.0", "clean")])
    texts = dict.fromkeys(["signature", "stderr", "ir", "last_pass"], NASTY)
    results = stored(folder, [*records, dated("1.0", "error", repro=NASTY, package="other", **texts)], repros)
    results.note_history("toy", [Build("toy", f"{n}.0", released=f"2025-0{n}-01T00:00:00Z") for n in range(1, 7)])
    trail = (Step("1.0", "clean", 3, "good"), Step("2.0", "hang", 3, "bad"))
    change = Change("1.0", "2.0", sentence="It broke in 2.0.", compare="javascript:alert(1)", notes=(NASTY,))
    results.add_bisection(Bisection("bug", "toy", "3.11.7", "It broke in 2.0.", True, (change,), trail))
    return write_reports(results, folder / "reports").as_uri()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens pages, and afterwards checks that none logged an error or asked for anything else."""
    problems, pages = [], []

    def visit(url, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on(
            "request", lambda sent: sent.url.partition("#")[0] == url.partition("#")[0] or problems.append(sent.url)
        )
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert problems == []


def cells(page):
    return page.locator(".cells a:visible")


def test_the_conclusion_comes_first_and_tells_measured_from_inferred(visit, report):
    card = visit(report).locator(".card").first
    expect(card).to_contain_text("Bad from 2.0 to 4.0: hang on 3.11, fatal on 3.13 (3.0 not measured; flaky)")
    expect(card.locator("code.copy")).to_have_text("toy==5.0")
    expect(card).to_contain_text("works in 1 of 1 bad cell Collect first")
    states = [band.get_attribute("class").removeprefix("band ") for band in card.locator(".band").all()]
    assert states[:5] == ["clean", "bad", "bad inferred", "bad", "clean"]


def test_filters_narrow_the_grid_and_live_in_the_link(visit, report):
    page = visit(report)
    expect(cells(page)).to_have_count(10)
    page.get_by_label("Family").select_option("toy")
    page.get_by_label("Python", exact=True).select_option("3.13")
    expect(cells(page)).to_have_text(["clean", "fatal 7/20", "fatal 7/20", "clean"])
    page.get_by_label("Outcome").select_option("fatal")
    expect(cells(visit(page.url))).to_have_count(2)
    page.go_back()
    expect(cells(page)).to_have_count(4)
    page.get_by_label("Repro", exact=True).select_option(NASTY)
    expect(page.locator("#shown")).to_have_text("No cell matches.")
    page.get_by_role("button", name="Clear").click()
    expect(cells(page)).to_have_count(10)


@pytest.mark.parametrize(
    "pasted", [f"$ python /home/me/x.py\n{FATAL}\nPython runtime state: x\nthread 0x7f", "hangs at exit", "take_gil"]
)
def test_pasting_an_error_finds_its_bug(visit, report, pasted):
    page = visit(report)
    page.locator("#q").fill(pasted)
    expect(page.locator("#matches li")).to_have_count(1)
    expect(visit(page.url).locator("#matches li")).to_contain_text("Dies at exit")
    page.locator("#matches").get_by_role("link", name="Dies at exit").click()
    expect(page.locator(".card:target")).to_contain_text("toy==5.0")
    page.locator("#q").fill("ZeroDivisionError: division by zero")
    expect(page.locator("#matches")).to_contain_text("No measured failure matches")


def test_a_cell_opens_its_evidence_and_has_a_link(visit, report):
    page = visit(report)
    cells(page).filter(has_text="hang").first.click()
    command = "repro-matrix matrix --fresh --repro=bug.py --build=toy==2.0 --python=3.11"
    for text in ("bug on toy 2.0, Python 3.11.7", "exit", "#0 take_gil", "numpy==2.0", "UTC", command):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    expect(visit(page.url).get_by_role("dialog")).to_contain_text("#0 take_gil")
    expect(visit(report + "#cell=constructor").get_by_role("dialog")).to_contain_text("No such cell")


def test_the_keyboard_is_enough(visit, report):
    page = visit(report)
    focused = page.locator(":focus")

    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#filter-family")
    page.keyboard.type("toy")
    tab_to(".cells a")
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("toy 2.0")
    expect(page.get_by_role("dialog")).to_contain_text("Collect first")
    page.keyboard.press("Escape")
    expect(page).to_have_url(report + "#family=toy")
    expect(focused).to_have_text("clean")


def test_whatever_a_repro_prints_or_is_named_stays_text(visit, report):
    page = visit(report)
    cells(page).filter(has_text="error").click()
    expect(page.get_by_role("dialog").locator("pre").nth(1)).to_have_text(NASTY)
    expect(page.locator("img, a[href^=javascript]")).to_have_count(0)


def test_tables_changes_and_trails_read_without_javascript(visit, report):
    page = visit(report, java_script_enabled=False)
    expect(cells(page)).to_have_count(10)
    expect(page.locator("#changes")).to_contain_text("bug, toy 2.0, Python 3.11.7: clean -> hang at exit")
    expect(page.locator(".trail li")).to_have_text(["1.0 good: clean, 3 runs", "2.0 bad: hang, 3 runs"])
    expect(page.locator("#filters")).to_be_hidden()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_nothing_serious_and_nothing_overflows(visit, report, scheme, width):
    page = visit(report, color_scheme=scheme, viewport={"width": width, "height": 800})
    assert page.locator("html").evaluate("root => root.scrollWidth") <= width
    page.locator("#q").fill("hang")
    for _ in ("page", "dialog"):
        found = Axe().run(page).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []
        cells(page).filter(has_text="hang").first.dispatch_event("click")


def test_empty_and_partial_results_give_a_useful_page(visit, tmp_path):
    expect(visit(write_reports(Results(tmp_path), tmp_path).as_uri()).locator("main")).to_contain_text(
        "--profile quick"
    )
    results = stored(tmp_path, [record("1.0", "inconclusive", reason="the disk is full")])
    expect(visit(write_reports(results, tmp_path).as_uri()).locator(".card")).to_contain_text("the disk is full")


def test_the_committed_results_make_a_working_page(visit, tmp_path):
    page = visit(write_reports(Results(ROOT / "results"), tmp_path).as_uri())
    page.locator("#q").fill(FATAL)
    expect(page.locator("#matches li").first).to_contain_text("at exit after get_from_buffer")
