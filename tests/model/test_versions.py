import pytest

from harness.model.builds import Build
from harness.model.versions import is_version, local_part, version_of


@pytest.mark.parametrize(
    "form",
    [
        "build.{}",
        "build{}",
        "{}",
        "acme.{}",
        "cpu.{}",
        "r{}.gabcdef12",
        "202401{:02}",
        "{0}.g{0}a1f",
        "{0}.g{0}a1f.dirty",
        "cu121.{0}.g{0}a1f",
    ],
)
def test_numbered_local_versions_sort_as_numbers(form):
    builds = [Build("toy", f"1.0+{form.format(n)}", released=f"20{30 - n}") for n in (2, 9, 10, 11)]
    assert sorted([*builds[2:], *builds[:2]], key=lambda build: build.order) == builds
    assert len({build.variant for build in builds}) == 1


@pytest.mark.parametrize("local", ["cpu", "cu121", "rocm6.1", "cpu.cxx11.abi", "gcc12", "gfx942"])
def test_hardware_is_a_variant(local):
    assert local_part(f"2.8.0+{local}").variant == local


@pytest.mark.parametrize("local", ["940242e62", "g940242e", "940242162", "g112a"])
def test_a_commit_is_neither_a_variant_nor_a_number(local):
    assert local_part(f"20260514+{local}") == local_part("20260514")


def test_labels_equal_only_themselves_and_sort_as_people_sort_them():
    assert version_of("main") == version_of("main") != version_of("fix")
    assert version_of("main") != version_of("0")
    assert [is_version(text) for text in ("1.0", "3.13t", "1.0@ab")] == [True, True, False]
    labels = ["build@ff", "build-2@ff", "build-10@00", "other@00"]
    builds = [Build("toy", label) for label in reversed(labels)]
    assert [build.version for build in sorted(builds, key=lambda build: build.order)] == labels
    assert {build.variant for build in builds} == {""}
