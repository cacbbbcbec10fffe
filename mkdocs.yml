site_name: clfeval
use_directory_urls: false
exclude_docs: "*.py"
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - Guides:
      - guide-notebook.md
      - guide-credit.md
      - guide-clinical.md
      - guide-pipeline.md
      - tutorial-imbalanced.md
      - choosing.md
  - Tasks:
      - evaluate.md
      - files.md
      - decisions.md
      - calibration.md
      - charts.md
      - gate.md
      - scale.md
      - functions.md
      - differences.md
  - API:
      - Evaluating: api.md
      - Functions: api-functions.md
      - Calibrators: api-calibration.md
      - Displays: api-plots.md
      - Own metrics and errors: api-metrics.md
  - Reference:
      - metrics.md
      - command.md
      - json.md
      - methods.md
      - benchmarks.md
