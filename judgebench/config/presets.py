"""Finds presets: in the package's `conf/`, then in the user's `./conf`."""

from pathlib import Path
from typing import Any

from judgebench.errors import InputError
from judgebench.messages import languages, worded

MODEL_ROLES = ("model", "baseline", "judge_model", "user_model")
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the folder inside the package; a clone has it at the top.
BUILTIN = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def user_folder() -> Path | None:
    folder = Path("conf").resolve()
    return folder if folder.is_dir() and folder != BUILTIN else None


def preset_files(group: str) -> dict[str, Path]:
    """Gives the file of each preset in a group, by name.

    As in Hydra, a built-in preset wins over the user's of the same name.
    """
    return {path.stem: path for folder in (user_folder(), BUILTIN) if folder for path in folder.glob(f"{group}/*.yaml")}


def preset_names(group: str) -> list[str]:
    return sorted({*preset_files(group), *(languages() if group == "language" else ())})


def model_preset(name: Any) -> Any:
    """Gives the values of the model preset with this name. Anything but a name is given back as it is."""
    if not isinstance(name, str):
        return name
    # Hydra is slow to import, and a model that is given in Python needs none.
    from judgebench.config.composing import compose_model

    return compose_model(name)


def hidden_presets(folder: Path) -> list[Path]:
    """Lists the user's presets that a different built-in preset of the same name hides."""
    twins = ((path, BUILTIN / path.relative_to(folder)) for path in folder.glob("*/*.yaml"))
    return [path for path, builtin in twins if builtin.exists() and builtin.read_bytes() != path.read_bytes()]


def refuse_hidden_preset(group: str, name: str) -> None:
    """Raises InputError if the user has a preset of this name, in whose place the built-in one would be used."""
    if (folder := user_folder()) and (path := folder / group / f"{name}.yaml") in hidden_presets(folder):
        raise InputError(worded("preset_hidden", path=path))


def groups() -> list[str]:
    return sorted(folder.name for folder in BUILTIN.iterdir() if folder.is_dir() and folder.name != "hydra")


def top_keys() -> str:
    """Gives the keys that belong to no group, as config.yaml has them: between its defaults and Hydra's own."""
    return "\n\n".join((BUILTIN / "config.yaml").read_text(encoding="utf-8").split("\n\n")[1:-1])
