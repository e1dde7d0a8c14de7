"""Counts the architectures of transformers by the path on which judgebench runs them, with their default configs."""

from collections import defaultdict

import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from judgebench.models.backends.hf.paths import Paths, paths_of_twin


def paths_by_default(model_type: str, name: str) -> Paths | None:
    try:
        architecture, config = getattr(transformers, name), transformers.AutoConfig.for_model(model_type)
        config = config if isinstance(config, architecture.config_class) else config.get_text_config()
    except Exception:  # Some have no default config, or need a package that is not installed.
        return None
    return paths_of_twin(architecture, config)


def main() -> None:
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    by_path = defaultdict(list)
    for model_type, name in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.items():
        paths = paths_by_default(model_type, name)
        by_path[paths.writing if paths else "no twin"].append(model_type)
        by_path["verdicts from the cache"] += [model_type] * bool(paths and paths.scores_from_cache)
    for path, model_types in by_path.items():
        print(f"{path}: {len(model_types)}\n  {' '.join(model_types)}")


if __name__ == "__main__":
    main()
