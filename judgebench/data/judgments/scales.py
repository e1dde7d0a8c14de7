"""Other tools' and people's grades do not say which scale they are on."""

from collections.abc import Sequence

from judgebench.data.judgments.files import JudgmentFile
from judgebench.errors import InputError
from judgebench.records import GRADE_SCALE


def fit_scales(found: Sequence[JudgmentFile], given: tuple[float, float] | None) -> None:
    """They take the scale that was given, else that of the runs beside them, else 1 to 10."""
    stated = {j.scale for file in found for j in file.judgments if j.scale}
    unstated = any(j.kind == "grade" and not j.scale for file in found for j in file.judgments)
    if unstated and not given and len(stated) > 1:
        raise InputError("The runs grade on different scales. Say with judge.scale= which the other grades are on.")
    scale = given or next(iter(stated), GRADE_SCALE)
    for file in found:
        file.judgments = [j.by(scale=scale) if j.kind == "grade" and not j.scale else j for j in file.judgments]
        for j, place in zip(file.judgments, file.places, strict=True):
            if j.scale and j.score is not None and not j.scale[0] <= j.score <= j.scale[1]:
                raise InputError(
                    f"{place}: the grade {j.score:g} is off the scale of {j.scale[0]:g} to {j.scale[1]:g}. "
                    "For another scale, give judge.scale=LOW-HIGH."
                )
    if len({j.scale for file in found for j in file.judgments if j.scale and j.person}) > 1:
        raise InputError("People's grades are on different scales, so they cannot be pooled. Give one set at a time.")
