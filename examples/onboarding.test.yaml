scenarios:
  - name: each device gets the push
    subscriber: {email: ana@example.com, devices: [phone, tablet]}
    story:
      - event: signed_up
      - wait: 1 day
      - expect:
          messages:
            - {channel: push, to: phone, title: Good morning}
            - {channel: push, to: tablet}
            - {channel: email, at: 2027-01-05 09:00}

  - name: whoever has begun is left in peace
    story:
      - event: signed_up
      - event: project_created
      - wait: 1 day
      - expect: {messages: [], converted: true, status: completed}
