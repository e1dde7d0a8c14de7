# The manual as a site: .venv/bin/zensical serve
site_name: judgebench
site_description: LLM-as-a-judge experiments that also say whether the judge can be trusted
# So that the built site also opens from a folder.
use_directory_urls: false
theme:
  # The site then loads nothing from elsewhere.
  font: false
  features: [content.code.copy, navigation.sections, navigation.footer]
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
nav:
  - Start: index.md
  - Tutorials:
      - tutorials/rank.md
      - tutorials/judge.md
      - tutorials/first_gate.md
      - tutorials/gate.md
      - tutorials/agent.md
      - tutorials/train.md
  - Recipes:
      - Common questions: recipes/index.md
      - GitHub Actions: recipes/ci.md
  - Reference:
      - reference/glossary.md
      - reference/keys.md
      - reference/presets.md
      - reference/figures.md
      - reference/api.md
      - reference/running.md
      - Questions and answers:
          - reference/files.md
          - reference/benchmarks.md
          - reference/agents.md
          - reference/traces.md
      - Models:
          - reference/models.md
          - reference/servers.md
          - reference/apps.md
          - reference/simulated_user.md
          - reference/cluster.md
          - reference/cost.md
      - Judges:
          - reference/judging.md
          - reference/rubrics.md
          - reference/reward_models.md
          - reference/labels.md
          - reference/arena.md
          - reference/audit.md
          - reference/explain.md
          - reference/select.md
          - reference/training.md
      - Results:
          - reference/gates.md
          - reference/sweeps.md
          - reference/report.md
      - Programs:
          - reference/python.md
          - reference/extending.md
  - Methods:
      - methods/statistics.md
      - methods/coverage.md
      - methods/comparisons.md
      - methods/calibration.md
      - methods/judges.md
      - methods/published.md
      - methods/performance.md
      - methods/limits.md
  - upgrading.md
  - 日本語:
      - ja/index.md
      - ja/rank.md
      - ja/judge.md
      - ja/gate.md
      - ja/agent.md
      - ja/train.md
