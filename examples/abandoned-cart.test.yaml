settings:
  quiet_hours: {start: 21:00, end: 08:00}
scenarios:
  - name: the reminder is for the latest cart, and an order after it converts
    subscriber: {email: ana@example.com}
    branches: {wait: reminder}
    story:
      - event: {name: cart_updated, data: {item: a kettle}}
      - wait: 3 hours
      - event: {name: cart_updated, data: {item: a teapot}}
      - wait: 1 day
      - event: order_placed
      - expect:
          messages:
            - {subject: You left a teapot behind, at: 2027-01-04 17:00}
          converted: true

  - name: quiet hours hold the discount until the morning
    now: 2027-01-04 19:00
    subscriber: {email: ana@example.com}
    branches: {wait: discount}
    story:
      - event: cart_updated
      - wait: 1 day
      - expect:
          messages:
            - {contains: CART10, at: 2027-01-05 08:00}
          converted: false

  - name: someone who orders in time hears nothing
    subscriber: {email: ana@example.com}
    story:
      - event: cart_updated
      - wait: 1 hour
      - event: order_placed
      - wait: 1 day
      - expect: {messages: [], status: completed}
