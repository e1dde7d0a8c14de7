from judgebench.models.interface import Request
from judgebench.models.settings import ModelSettings


class Canned(ModelSettings):
    """Gives one reply to everything: a floor that any real model should beat."""

    reply: str = "I do not know."

    @property
    def weights(self) -> str:
        return "canned"

    @property
    def destinations(self) -> list[str]:
        return []  # a client of a service would give its URL here

    @property
    def free(self) -> bool:
        return True

    def complete(self, request: Request) -> str:
        return self.reply
