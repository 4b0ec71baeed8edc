- id: graft-check
  name: graft check
  description: Check the Graft files that a commit changes, and all that import them.
  entry: graft check --staged
  args: [--]
  language: golang
  files: \.gft$
  # Deleted files are never passed, yet deleting a library breaks its importers.
  always_run: true
  require_serial: true
