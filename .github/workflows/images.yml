name: images

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Nothing is pushed.
  build:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: nf-core/setup-nextflow@v2
      - run: containers/build --engine docker
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends hmmer
      - run: make test-images PROFILE=docker
        env:
          TXINFER_TEST_RUN: docker run
