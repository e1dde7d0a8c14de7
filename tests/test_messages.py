from string import Formatter

import pytest

from judgebench.messages import catalogue

ENGLISH = sorted((catalogue.FOLDER / "en").glob("*.yaml"))


def slots(path):
    phrases = catalogue.yaml.safe_load(path.read_text(encoding="utf-8"))
    return {key: {slot for _, slot, _, _ in Formatter().parse(text) if slot} for key, text in phrases.items()}


@pytest.mark.parametrize("english", ENGLISH, ids=lambda path: path.stem)
def test_every_phrase_exists_in_both_languages_with_the_same_slots(english):
    assert slots(catalogue.FOLDER / "ja" / english.name) == slots(english)
