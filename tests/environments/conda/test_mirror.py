import pytest

from harness.environments.conda.mirror import channel_address
from harness.model.errors import BadInput


@pytest.fixture
def settings(tmp_path, monkeypatch):
    for name in ("CONDA_CHANNEL_ALIAS", "MAMBA_CHANNEL_ALIAS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CONDARC", str(tmp_path / "condarc"))
    return tmp_path / "condarc"


@pytest.mark.parametrize(
    "text",
    [
        "channel_alias: https://mirror.example/",
        "\ufeffcustom_channels:\r\n  conda-forge: https://mirror.example\r\n",
        "channels: [defaults, 'https://mirror.example/conda-forge']",
        "mirrored_channels: {conda-forge: ['https://mirror.example/conda-forge']}",
    ],
)
def test_the_users_mirror_is_used(settings, text):
    settings.write_text(text)
    assert channel_address() == "https://mirror.example/conda-forge"


def test_broken_settings_are_named(settings):
    settings.write_text("- a list")
    with pytest.raises(BadInput, match="condarc"):
        channel_address()
