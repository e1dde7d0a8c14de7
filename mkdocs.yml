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
      - reference/figures.md
      - reference/running.md
      - Questions and answers:
          - reference/files.md
          - reference/benchmarks.md
          - reference/agents.md
      - Models:
          - reference/models.md
          - reference/apps.md
          - reference/cluster.md
          - reference/cost.md
      - Judges:
          - reference/judging.md
          - reference/rubrics.md
          - reference/labels.md
          - reference/audit.md
          - reference/training.md
      - Results:
          - reference/gates.md
          - reference/sweeps.md
          - reference/explain.md
      - Programs:
          - reference/python.md
          - reference/api.md
          - reference/extending.md
  - Methods:
      - methods/statistics.md
      - methods/coverage.md
      - methods/calibration.md
      - methods/judges.md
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
