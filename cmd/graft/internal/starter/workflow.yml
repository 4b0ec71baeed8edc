name: Graft
on:
  pull_request:
    types: [opened, edited, synchronize, reopened, labeled, unlabeled]
permissions: {contents: read, pull-requests: write}
concurrency: graft-${{ github.event.pull_request.number }}
jobs:
  graft:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: graft-lang/graft-action@v1
