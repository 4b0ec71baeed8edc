- id: graft-check
  name: graft check
  description: Check the Graft files that a commit changes, and all that import them.
  entry: graft check --staged
  args: [--]
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  files: \.gft$
  # Deleted files are never passed, yet deleting a library breaks its importers.
  always_run: true
  require_serial: true
- id: graft-budget
  name: graft budget
  description: Show what a commit does to the token budgets. It never blocks.
  entry: graft diff --hook
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
  # pre-commit hides the output of a hook that passes.
  verbose: true
- id: graft-fmt
  name: graft fmt
  description: Put Graft files into the standard layout.
  entry: graft fmt --write --skip-excluded
  args: [--]
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  files: \.gft$
  require_serial: true
- id: graft-compile
  name: graft compile --check
  description: Check that each committed Claude Code harness still matches its Graft source.
  entry: graft compile --check --staged
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  # A harness goes stale when a library changes or its source is deleted, too.
  always_run: true
  pass_filenames: false
- id: graft-test
  name: graft test
  description: Dry-run the graphs that a commit affects, down every branch, and run their cases.
  entry: graft test --staged
  args: [--]
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
  files: \.(gft|test\.ya?ml)$
  always_run: true
  require_serial: true
