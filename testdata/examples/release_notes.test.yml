cases:
  - name: each change gets one entry
    input: {version: 2.10}
    answers:
      Grouper:
        changes: [{kind: breaking}, {kind: fix}]
      Describer: # one answer for each call: the second pass needs its retry
        - {kind: breaking, text: The --out flag is now --output.}
        - fail
        - {kind: fix, text: Empty files no longer crash the import.}
    expect:
      path: [Grouper, Describer, Describer, Editor]

  - name: a release with no changes still gets its notes
    answers:
      Grouper: {changes: []}
    expect:
      path: [Grouper, Editor]
