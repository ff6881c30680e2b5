# A tag vX.Y.Z builds and tests the packages, and attaches them to a draft release.
name: release
on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      matrix:
        include:
          - {architecture: x86_64, test: scripts/test}
          - {architecture: aarch64, test: scripts/test-aarch64}
    steps:
      - uses: actions/checkout@v4

      - name: Compare the tag with the version
        run: grep -F "project(modellint VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt

      - run: ${{ matrix.test }}

      - run: scripts/package ${{ matrix.architecture }}

      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.architecture }}
          path: dist/modellint*
          if-no-files-found: error

  release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true

      - run: sha256sum modellint* > SHA256SUMS

      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes modellint* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
