"""Other tools' and people's grades do not say which scale they are on."""

from collections.abc import Sequence

from judgebench.data.judgments.files import JudgmentFile
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import GRADE_SCALE


def fit_scales(files: Sequence[JudgmentFile], given: tuple[float, float] | None) -> None:
    """They take the scale that was given, else that of the runs beside them, else 1 to 10."""
    stated = {j.scale for file in files for j in file.judgments if j.scale}
    unstated = any(j.kind == "grade" and not j.scale for file in files for j in file.judgments)
    if unstated and not given and len(stated) > 1:
        raise InputError(worded("scale_unclear"))
    scale = given or next(iter(stated), GRADE_SCALE)
    for file in files:
        file.judgments = [j.by(scale=scale) if j.kind == "grade" and not j.scale else j for j in file.judgments]
        for j, place in zip(file.judgments, file.places, strict=True):
            if j.scale and j.score is not None and not j.scale[0] <= j.score <= j.scale[1]:
                raise InputError(
                    worded("grade_off_the_scale", place=place, score=j.score, lowest=j.scale[0], highest=j.scale[1])
                )
    if len({j.scale for file in files for j in file.judgments if j.scale and j.person}) > 1:
        raise InputError(worded("peoples_scales_differ"))
