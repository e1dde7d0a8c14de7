"""Defines the `ray.*` keys."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.settings import Settings


class RaySettings(Settings):
    replicas: PositiveInt | Literal["auto"] | None = None
    # None is one where the cluster has any.
    gpus_per_replica: float | None = Field(default=None, ge=0)
    address: str | None = Field(default=None, min_length=1)
    # The most requests that a replica takes at once, and so the most work that its death undoes.
    chunk_size: PositiveInt = 64
    # Seconds to wait while no replica at all has been given its resources.
    start_timeout: PositiveFloat = 300

    @field_validator("replicas", mode="before")
    @classmethod
    def _a_count_or_auto(cls, value: object) -> object:
        if value not in (None, "auto") and not (type(value) is int and value > 0):
            raise ValueError(worded("replicas_unusable"))
        return value

    @field_validator("gpus_per_replica")
    @classmethod
    def _as_ray_allows(cls, value: float | None) -> float | None:
        if value is not None and value > 1 and not value.is_integer():
            raise ValueError(worded("gpus_not_whole"))
        return value

    @property
    def enabled(self) -> bool:
        return any(value is not None for value in (self.replicas, self.gpus_per_replica, self.address))

    @property
    def recipient(self) -> str | None:
        """Names the cluster that receives text, if an address is set.

        Even a loopback address names only the head, and the other nodes may be anywhere.
        """
        return worded("ray_cluster_at", address=self.address) if self.address else None

    def refuse_other_machines(self) -> None:
        if self.recipient:
            raise InputError(worded("ray_not_local", recipient=self.recipient))
