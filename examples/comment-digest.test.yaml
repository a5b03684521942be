scenarios:
  - name: close comments share an email, and a later one opens the next
    subscriber: {email: ana@example.com}
    story:
      - event: {name: comment_received, data: {text: First}}
      - wait: 10 minutes
      - event: {name: comment_received, data: {text: Second}}
      - wait: 25 minutes
      - event: {name: comment_received, data: {text: Third}}
      - wait: 1 hour
      - expect:
          messages:
            - {subject: "New comments: 2", contains: <li>First</li><li>Second</li>}
            - {subject: "New comments: 1", contains: Third}
          runs: 2
