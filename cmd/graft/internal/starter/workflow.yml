name: Graft
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]
permissions: {contents: read, pull-requests: write}
concurrency: graft-${{ github.event.pull_request.number || github.run_id }}
jobs:
  graft:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: graft-lang/graft-action@v1
