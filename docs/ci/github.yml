# .github/workflows/models.yml
name: models
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  security-events: write  # For the SARIF upload.

jobs:
  modellint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          submodules: true  # modellint is one, at third_party/modellint.
          fetch-depth: 0  # For `diff --against`.

      - uses: ./third_party/modellint
        with:
          args: models
          sarif: modellint.sarif

      - if: ${{ !cancelled() && hashFiles('modellint.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: modellint.sarif
          category: modellint

      # The checkout has the LFS objects of the new models only. `diff` needs the old ones too, but no data shard.
      - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: git lfs fetch origin "$BASE" --exclude '*.data-*-of-*'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}

      - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        uses: ./third_party/modellint
        with:
          command: diff
          args: --against ${{ github.event.pull_request.base.sha }} models
