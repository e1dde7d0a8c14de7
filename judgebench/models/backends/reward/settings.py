"""`backend: reward`: builds the model, and reads what a trained judge remembers of its training."""

import re
import unicodedata
from collections.abc import Collection

from pydantic import BaseModel, ValidationError

from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import note, worded
from judgebench.models.backends.hf.backend import Loaded, LocalModel
from judgebench.models.backends.hf.checkpoint import absent_models, local_file
from judgebench.models.backends.reward.options import RewardOptions
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Model
from judgebench.models.settings import options_trait
from judgebench.records import Traits

TRAINING_RECORD = "judgebench_training.json"


def question_key(wording: str) -> str:
    """Hashes a question's wording so that it matches in any file, whatever its id, case and spacing."""
    return content_hash("".join(unicodedata.normalize("NFKC", wording).casefold().split()))


class TrainingRecord(BaseModel):
    """Holds what task=train saves beside a judge's weights: its questions and its learning curves."""

    format_version: int = 1
    # The fingerprint of the run that trained it.
    fingerprint: str = ""
    questions: list[str] = []
    # Each is a list of (step, value).
    curves: dict[str, list[tuple[int, float]]] = {}


class RewardSettings(RewardOptions):
    def model(self, local_only: bool, ray: RaySettings) -> Model:
        if ray.enabled:
            note("reward_model_stays_here", model=self.display_name)
        return RewardModel(self)

    def hosts(self, ray: RaySettings) -> list[str]:
        return []

    @property
    def downloads(self) -> list[str]:
        return absent_models(self)

    def training_record(self) -> TrainingRecord:
        if (file := local_file(self, TRAINING_RECORD)) is None:
            return TrainingRecord()
        try:
            return TrainingRecord.model_validate_json(file.read_bytes())
        except ValidationError as error:
            raise InputError(worded("cannot_read_file", file=file, error=error.errors()[0]["msg"])) from None

    def training_questions(self) -> Collection[str]:
        return set(self.training_record().questions)

    def _own_traits(self) -> Traits:
        changed = self.model_dump(include={"revision", "cut", "output", "context_length"}, exclude_defaults=True)
        return {key: str(value) for key, value in changed.items()} | {
            "template_options": options_trait(self.template_options)
        }


class RewardModel(LocalModel):
    settings: RewardSettings

    def fingerprint(self) -> str:
        return content_hash(
            [
                super().fingerprint(),
                "reward",
                self.settings.cut,
                self.settings.output,
                *["one text"] * self._reads_one_text,
            ]
        )

    @property
    def _reads_one_text(self) -> bool:
        """Whether it is a decoder with no chat template, and not one that task=train taught pairs of texts."""
        files = {name: local_file(self.settings, name) for name in ("tokenizer_config.json", "special_tokens_map.json")}
        said = "".join(file.read_text(encoding="utf-8", errors="replace") for file in files.values() if file)
        others = (local_file(self.settings, name) for name in ("chat_template.jinja", TRAINING_RECORD))
        # An encoder's tokenizer has a token to classify by.
        return bool(said) and not any(others) and not re.search(r'"(chat_template|cls_token)":\s*["{[]', said)

    def _load(self) -> Loaded:
        from judgebench.models.backends.reward.scorer import Scorer

        return Scorer(self.settings, self._reads_one_text)
