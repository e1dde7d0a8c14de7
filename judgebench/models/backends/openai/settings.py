"""`backend: openai`: builds the model that its options describe."""

from pathlib import Path

from judgebench.models.backends.openai.backend import ApiModel
from judgebench.models.backends.openai.batches.backend import BatchModel
from judgebench.models.backends.openai.batches.ledger import Ledger
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.backends.openai.served import ServedModel
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.held import HeldReplies
from judgebench.models.interface import Model


class OpenAISettings(OpenAIOptions):
    def model(self, local_only: bool, ray: RaySettings) -> Model:
        return (ServedModel if self.serve else ApiModel)(self, local_only)

    def with_batches(self, model: Model, local_only: bool, cache_dir: Path | None, held: HeldReplies) -> Model:
        ledger = Ledger(cache_dir, held if self.batch else HeldReplies())
        return BatchModel(self, local_only, ledger) if self.batch or (ledger.exists and not self.serve) else model
