import re
import subprocess
from pathlib import Path

import pytest

from tests.real_servers import need


@pytest.mark.slow
def test_the_documented_workflow_passes_actionlint(tmp_path):
    need("actionlint", "install it from conda-forge, as .ci/run does")
    [workflow] = re.findall(
        r"```yaml\n(.*?)```", (Path(__file__).parents[1] / "docs/recipes/ci.md").read_text("utf-8"), re.S
    )
    (tmp_path / "gate.yml").write_text(workflow, "utf-8")
    done = subprocess.run(["actionlint", "gate.yml"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
