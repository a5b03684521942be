scenarios:
  - name: each order waits for its own payment
    subscriber: {email: ana@example.com}
    story:
      - event: {name: order_placed, data: {order: 0041}}
      - event: {name: order_placed, data: {order: 0042}}
      - wait: 1 day
      - event: {name: payment_received, data: {order: 0042}}
      - wait: 2 days
      - expect:
          messages:
            - subject: Receipt for order 0042
            - subject: Your order is waiting for its payment

  - name: an opt-out stops the reminder
    subscriber: {email: ana@example.com, opted_out: [email]}
    story:
      - event: {name: order_placed, data: {order: 0041}}
      - wait: 3 days
      - expect:
          messages:
            - {status: skipped, reason: opted out}
          status: completed
