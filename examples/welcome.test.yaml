timezone: America/Guatemala
scenarios:
  - name: the tip comes at nine in the person's own zone
    now: 2027-03-01 18:30
    subscriber:
      name: Ana
      email: ana@example.com
      timezone: Europe/Madrid
    story:
      - event: signed_up
      - expect:
          messages:
            - subject: Welcome, Ana
          status: waiting
      - wait: 1 day
      - expect:
          messages:
            - {subject: Getting started, at: 2027-03-02 09:00}
          status: completed
          tags: [nurtured]

  - name: the plan is read on the morning, and nobody is welcomed twice
    subscriber: {email: ana@example.com}
    story:
      - event: signed_up
      - update: {attributes: {plan: pro}}
      - wait: 2 days
      - event: signed_up
      - expect:
          messages:
            - subject: Welcome, friend
            - subject: Three things that Pro unlocks
          runs: 1
