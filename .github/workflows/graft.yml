# The action, built from this commit, on the project's own examples.
name: Graft

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

concurrency: graft-${{ github.event.pull_request.number }}

jobs:
  examples:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          paths: testdata/examples
          fail-on: warning
