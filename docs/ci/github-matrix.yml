# .github/workflows/registry.yml
name: registry
on:
  schedule:
    - cron: '0 3 * * *'

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          submodules: true  # modellint is one, at third_party/modellint.

      # Findings leave this job green; the merged report gives the verdict.
      - uses: ./third_party/modellint
        continue-on-error: true
        with:
          args: models --shard ${{ matrix.shard }}/4 --report json=shard-${{ matrix.shard }}.json

      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          if-no-files-found: error

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true

      - uses: ./third_party/modellint
        with:
          command: merge
          args: shard-1.json shard-2.json shard-3.json shard-4.json
