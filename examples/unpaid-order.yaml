# Waits for the payment of each order, and reminds if it does not come.
name: Unpaid order
trigger: {type: event, event: order_placed}
reentry: {key: trigger.data.order}
exit: {events: [account_closed]}
steps:
  - id: await_payment
    actions:
      - action_type: flow.wait_for_event
        config:
          event: payment_received
          conditions:
            - {field: event.data.order, operator: eq, value_from: trigger.data.order}
          timeout_duration: 2
          timeout_unit: days
          on_timeout_step: remind
      - action_type: comms.send_email
        config:
          subject: "Receipt for order {{ event.data.order }}"
          text: We have received your payment.
          transactional: true
  - id: remind
    actions:
      - action_type: comms.send_email
        config:
          subject: Your order is waiting for its payment
          text: We keep it for five more days.
