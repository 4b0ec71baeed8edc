cases:
  - name: an answer replaces the turns
    input:
      text: And to Norway?
    memory:
      Conversation:
        turns: ["customer: Do you ship to Sweden?", "agent: Yes, in three days."]
        summary: The customer wants a desk lamp.
    answers:
      Agent:
        text: Yes, in four days.
        turns: &turns
          - "customer: Do you ship to Sweden?"
          - "agent: Yes, in three days."
          - "customer: And to Norway?"
          - "agent: Yes, in four days."
    expect:
      result:
        text: Yes, in four days.
      memory:
        Conversation: {turns: *turns}

  - name: a failed run leaves the memory alone
    memory:
      Conversation: {summary: The customer wants a desk lamp.}
    answers:
      Agent: [fail, fail]
    expect:
      error: true
      memory:
        Conversation: {summary: The customer wants a desk lamp., turns: null}
