"""What the shipped model presets are to the cache."""

from unittest.mock import patch

from tests.models.asking import PRESETS, build_model, preset
from tests.releases.stand_in import URL


def model_presets():
    """Each preset's traits and its part of a cache key, with no weights downloaded."""
    generic = {"hf": {"path": "a/b"}, "reward": {"path": "a/b"}, "azure": {"name": "m", "base_url": URL}}
    generic |= {name: {"name": "m"} for name in ("openai", "vllm", "ollama", "vllm-serve", "llama.cpp")}
    generic |= {"python": {"function": "bot:reply"}, "http": {"url": URL}}
    found = {}
    with patch("huggingface_hub.try_to_load_from_cache", return_value=None):
        for name in sorted({path.stem for path in PRESETS.glob("*.yaml")} - {"released"}):
            settings = preset(name, **generic.get(name, {}))
            found[name] = {"traits": settings.traits(), "fingerprint": build_model(settings, None).fingerprint()}
    return found
