from harness.config.corpus import load_corpus
from harness.config.matrix import load_config
from tests.support.project import ROOT


def test_every_bundled_repro_is_described_and_applies_to_a_family():
    repros, errors = load_corpus(ROOT / "repros")
    families = load_config(ROOT / "matrix.yaml").families.values()
    assert repros and not errors
    for repro in repros:
        assert repro.bug and repro.summary and repro.links and repro.expectations, repro.name
        assert any(map(repro.applies_to, families)), repro.name
