# For rocroot's own repository: tests the download, and attaches it to the release of each version tag.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  download:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/make-download
      # The action looks for the download by the tag's version, so the two must agree.
      - run: test -f "build/download/rocroot-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
      # The tests need Debian 12's packages. Some of them trace, mount or unshare.
      - run: >-
          docker run --rm --privileged --volume "$PWD:/rocroot" --workdir /rocroot debian:12
          scripts/test-download build/download/rocroot-*.tar.gz
      - run: sudo apt-get install -y busybox-static
      - run: >-
          sudo env "PATH=$PATH" bench/check-download build/download/rocroot-*.tar.gz
          build/release/sample/therock-dist-*.tar.gz
      - run: python3 -m venv fresh && fresh/bin/pip install build/download/rocroot-*.whl && fresh/bin/rocroot explain
      - run: >-
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md
          build/download/rocroot-*.tar.gz* build/download/rocroot-*.whl
        env:
          GH_TOKEN: ${{ github.token }}
