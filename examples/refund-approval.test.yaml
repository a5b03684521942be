scenarios:
  - name: an approval is passed on
    subscriber: {email: ana@example.com}
    story:
      - start: {record: {id: r-1, amount: 800}}
      - wait: 2 hours
      - decision: approve
      - expect:
          messages:
            - subject: Your refund is on its way

  - name: a refusal carries the manager's comment
    subscriber: {email: ana@example.com}
    story:
      - start: {record: {id: r-1, amount: 800}}
      - decision: {outcome: reject, comment: The seal was broken.}
      - expect:
          messages:
            - contains: The seal was broken.

  - name: with no decision the task expires
    subscriber: {email: ana@example.com}
    story:
      - start: {record: {id: r-1, amount: 800}}
      - wait: 1 day
      - expect:
          messages:
            - {subject: About your refund, at: 2027-01-04 15:00}

  - name: a small refund asks nobody
    story:
      - start: {record: {id: r-2, amount: 20}}
      - expect: {runs: 0}
