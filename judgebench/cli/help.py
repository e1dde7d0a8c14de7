"""What a plain --help prints. Beside other arguments, Hydra prints the config that they compose."""

import textwrap

import yaml

from judgebench.config import presets

HELP_FLAGS = ("--help", "-h")
_WIDTH = 110


def help_text() -> str:
    template = yaml.safe_load((presets.BUILTIN / "hydra/help/judgebench.yaml").read_bytes())["template"]
    groups = [
        textwrap.fill(
            f"{group}: {', '.join(presets.preset_names(group))}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False
        )
        for group in presets.groups()
    ]
    return str(template.replace("$APP_CONFIG_GROUPS", "\n".join([*groups, ""])).replace("$CONFIG", presets.top_keys()))
