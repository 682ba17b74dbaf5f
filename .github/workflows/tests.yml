name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Ubuntu's versions of these differ from the images', which are Debian 12's.
  PROGRAMS: rna-star samtools fastp spades kallisto diamond-aligner hmmer

jobs:
  lint:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: nf-core/setup-nextflow@v2
      - run: make lint
      - run: nextflow lint main.nf nextflow.config conf modules workflows tests/nf-test/nextflow.config
      - run: shellcheck .ci/run containers/build containers/install-* tests/nextflow/launch

  # The public data is not in the repository, so its tests skip here.
  pytest:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: nf-core/setup-nextflow@v2
        with:
          version: 24.10.0
      - run: sudo apt-get update && xargs sudo apt-get install -y --no-install-recommends <<<"$PROGRAMS"
      - run: make test test-slow

  nf-test:
    runs-on: ubuntu-22.04
    strategy:
      fail-fast: false
      matrix:
        nextflow: [24.10.0, latest-stable]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: nf-core/setup-nextflow@v2
        with:
          version: ${{ matrix.nextflow }}
      - uses: nf-core/setup-nf-test@v1
        with:
          version: 0.9.5
      - run: sudo apt-get update && xargs sudo apt-get install -y --no-install-recommends <<<"$PROGRAMS"
      - run: make nf-test
