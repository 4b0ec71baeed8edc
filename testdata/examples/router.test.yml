# `graft test` runs these cases. What a case leaves out is mocked.
cases:
  - name: a hard ticket reaches the expert, even about billing
    input:
      text: The export drops every invoice from before March, and support's fix did nothing.
    answers:
      Sorter: {topic: billing, difficulty: 0.9}
    expect:
      path: [Sorter, Expert]

  - name: a difficulty of exactly 0.7 is not hard
    answers:
      Sorter: {topic: billing, difficulty: 0.7}
    expect:
      path: [Sorter, Billing]

  - name: the generalist stands in for the expert
    answers:
      Sorter: [fail, {topic: technical, difficulty: 0.8}] # the retry succeeds
      Expert: fail
      Generalist: {text: "Which version do you run?"}
    expect:
      path: [Sorter, Expert, Generalist]
      result: {text: "Which version do you run?"}

  - name: a ticket that cannot be sorted gets no answer
    answers:
      Sorter: fail
    expect:
      path: [Sorter]
      error: failed 3 times
