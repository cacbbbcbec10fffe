name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian 12 has both the chromium and the Java 17 that .ci/run installs.
    container: python:${{ matrix.python }}-bookworm
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", versions: latest }
          - { python: "3.13", versions: latest }
          - { python: "3.11", versions: lowest }
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run ${{ matrix.versions }}
