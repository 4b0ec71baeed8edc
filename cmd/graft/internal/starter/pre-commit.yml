repos:
  - repo: https://github.com/graft-lang/graft-action
    rev: v1.0.0
    hooks: [{id: graft-check}, {id: graft-budget}]
