import re
from importlib.resources import files

import pytest

from config.errors import SilklineError
from config.ranking import Weights
from config.settings import load_settings


def load(tmp_path, saved, **environment):
    (tmp_path / "silkline.toml").write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    return load_settings({"SILKLINE_HOME": str(tmp_path), **environment})


def test_a_file_saved_on_windows_reads_the_same_and_the_environment_wins(tmp_path):
    text = 'index = "file"\r\n[[site]]\r\nurl = "Example.org/docs/"\r\nexclude = "/old/*"\r\n'
    settings = load(tmp_path, text.encode("utf-8-sig"), SILKLINE_INDEX="env")
    assert (settings.index, settings.site[0].url) == ("env", "https://example.org/docs/")
    assert settings.site[0].exclude == ("/old/*",)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('[[site]]\nurl = "a.test"\ngroup = ["x"]', "site[1].group: unknown name"),
        ('[[site]]\nurl = "a.test"\n[[site]]\nurl = "https://a.test/"', "listed twice"),
        ('[[site]]\nurl = "a.test"\ngroups = ["x"]\npublic = true', "not both"),
        ('[[site]]\nurl = "a.test"\nauth = {type = "basic", user = "u", password = "hidden"}', "auth.password"),
        ('[[site]]\nurl = "a.test"\ncontent_selector = "a >"', "not a CSS selector"),
        ("[ranking]\ntitle = -1", "ranking.title"),
        ("index = ", "not valid TOML"),
        ("index = 'a'".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, saved, cause):
    with pytest.raises(SilklineError, match=re.escape(cause)) as raised:
        load(tmp_path, saved)
    assert "hidden" not in str(raised.value)


def test_the_example_file_is_valid(tmp_path):
    settings = load(tmp_path, files("config").joinpath("silkline.example.toml").read_bytes())
    assert len(settings.site) == 2 and settings.ranking == Weights()
