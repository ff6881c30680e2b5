# The hooks always run, because pre-commit passes no deleted files; `--changed` asks Git for those. They run in one
# process, so that a model whose files are spread over the list is checked once. Checkpoints and assets can have any
# name, so the list is only spared what is surely no model. Without `stages`, they would run again for each
# kind of Git hook that is installed, such as commit-msg. The stages have the names that pre-commit 3.0 knows.
- id: modellint
  name: modellint
  description: Checks the TensorFlow models that a commit touches. Builds modellint the first time.
  entry: scripts/hook check --changed --allow-empty
  language: script
  types: []
  exclude: &no-models '(?i)\.(c|cc|cpp|cs|css|go|h|hpp|java|jpe?g|js|jsx|kt|md|png|py|rs|rst|svg|swift|ts|tsx)$'
  always_run: true
  require_serial: true
  stages: &stages [commit, merge-commit, push, manual]

- id: modellint-system
  name: modellint
  description: Checks the TensorFlow models that a commit touches, with the modellint on PATH.
  entry: modellint check --changed --allow-empty
  language: system
  types: []
  exclude: *no-models
  always_run: true
  require_serial: true
  stages: *stages

# python/build_backend.py keeps pip from building this checkout. No package index is asked for the name.
- id: modellint-wheel
  name: modellint
  description: Checks the TensorFlow models that a commit touches, with the wheel that additional_dependencies names.
  entry: modellint check --changed --allow-empty
  language: python
  additional_dependencies: [--no-index, modellint]
  types: []
  exclude: *no-models
  always_run: true
  require_serial: true
  stages: *stages
