"""The docs and the example config keep up with the code."""

import re
from pathlib import Path

import pytest

from bot.settings import Section, load_settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def keys(section=Section):
    for each in section.__subclasses__():
        yield from each.model_fields
        yield from keys(each)


def test_every_setting_is_in_the_reference_and_the_example():
    reference = (ROOT / "docs/settings.md").read_text()
    example = (ROOT / "config.example.toml").read_text()
    assert [key for key in keys() if not re.search(rf"[`.]{key}`", reference)] == []
    assert [key for key in keys() if not re.search(rf"(?m)^(# )?{key} = ", example)] == []


def test_the_example_config_loads_with_and_without_its_comments(tmp_path):
    example = ROOT / "config.example.toml"
    full = tmp_path / "config.toml"
    full.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", example.read_text()))
    plain, spelt_out = load_settings(example), load_settings(full)
    assert plain.community[0].mode == "shadow"
    unset = {"max_reversals": None, "reversal_window": None}
    assert plain.gate == spelt_out.gate.model_copy(update=unset)
    assert plain.gate.reversal_limit == spelt_out.gate.reversal_limit
    for section in ("store", "precedents", "watch"):
        assert getattr(plain, section) == getattr(spelt_out, section)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
