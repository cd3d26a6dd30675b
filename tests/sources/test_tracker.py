"""Every address that a test could reach is on loopback, and its server is the test's own."""

import time

import pytest

from harness.model.errors import BadInput, Inconclusive
from harness.sources.tracker import Tracker
from tests.support.tracker import Site

ISSUE = "/api/v3/repos/org/toy/issues/7"


@pytest.fixture
def site():
    with Site() as site:
        yield site


def test_an_issue_comes_with_every_page_of_its_comments(site):
    thread = Tracker(site.issue(None, ["one", "two"], ["three"]) + "#issuecomment-1").thread(100)
    assert [post.text for post in thread.posts] == ["# It breaks\n\n", "one", "two", "three"]
    assert (thread.posts[0].author, thread.posts[3].anchor) == ("ann", "issuecomment-1")


def test_a_thread_without_end_is_cut_short_and_says_so(site):
    thread = Tracker(site.issue("", *[["again"]] * 7)).thread(100)
    assert thread.notes == ["Only the first 5 comments were read."]


def test_attachments_come_only_from_the_trackers_own_hosts_and_within_the_limit(site):
    with Site() as stranger:
        files = "/user-attachments/files/1"
        site.pages[f"{files}/a%20b.mlir"] = 302, {"Location": "/storage/a"}, b""
        site.pages["/storage/a"] = 200, {}, b"module {}"
        site.pages[f"{files}/away.txt"] = 302, {"Location": f"{stranger.url}/a"}, b""
        site.pages[f"{files}/tricky.txt"] = 302, {"Location": f"{site.url}@{stranger.url[7:]}/a"}, b""
        site.pages[f"{files}/large.bin"] = 200, {}, b"0" * 95
        site.pages[f"{files}/loop.txt"] = 302, {"Location": f"{files}/loop.txt"}, b""
        names = ("a%20b.mlir", "away.txt", "tricky.txt", "large.bin", "loop.txt", "gone.txt")
        links = [*(f"{site.url}{files}/{name}" for name in names), f"{stranger.url}{files}/b.txt"]
        thread = Tracker(site.issue(" ".join(f"[file]({link})" for link in links))).thread(100)
        assert (thread.attachments, stranger.requests) == ({"a b.mlir": b"module {}"}, [])
    causes = ("own hosts", "own hosts", "size limit", "redirected more", "no longer there")
    assert all(cause in note for cause, note in zip(causes, thread.notes, strict=True))


def test_a_token_goes_to_githubs_api_alone(site, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "secret")
    Tracker(site.issue("")).thread(100)
    assert site.requests.pop() == (ISSUE, None)

    monkeypatch.setenv("GITHUB_API_URL", f"{site.url}/api/v3")
    site.pages["/api/v3/moved"] = site.pages[ISSUE]
    site.pages[ISSUE] = 301, {"Location": f"{site.url}/api/v3/moved"}, b""  # as for an issue that was transferred
    site.pages["/api/v3/moved"][2]["body"] = f"See https://gist.github.com/ann/{'a' * 32}."
    site.pages[f"/api/v3/gists/{'a' * 32}"] = 200, {}, {"files": {"a.mlir": {"content": "x", "truncated": False}}}
    assert Tracker("https://github.com/org/toy/issues/7").thread(1000).attachments == {"a.mlir": b"x"}
    assert {token for _, token in site.requests} == {"Bearer secret"}


@pytest.mark.parametrize(
    ("status", "headers", "minutes"),
    [
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1600"}, 10),
        (403, {"retry-after": "120"}, 2),
        (429, {}, 1),
    ],
)
def test_a_rate_limit_is_told_and_not_tried_again(site, monkeypatch, status, headers, minutes):
    monkeypatch.setattr(time, "time", lambda: 1000)
    url = site.issue("")
    site.pages[ISSUE] = status, headers, {"message": "API rate limit exceeded"}
    with pytest.raises(Inconclusive, match=f"rate limit is reached. Try again in {minutes} min"):
        Tracker(url).thread(100)
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, {}), "no issue"),
        ((410, {}, {}), "no issue"),
        ((200, {}, b"<html>"), "not an issue"),
        ((200, {}, []), "not an issue"),
    ],
)
def test_what_is_no_issue_is_refused(site, page, cause):
    url = site.issue("")
    site.pages[ISSUE] = page
    with pytest.raises(BadInput, match=cause):
        Tracker(url).thread(100)
    with pytest.raises(BadInput, match="not an issue's address"):
        Tracker(f"{site.url}/org/toy")
