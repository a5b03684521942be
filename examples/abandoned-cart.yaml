# Two wordings of a reminder, compared by the orders that follow. Ordering ends the run.
name: Abandoned cart
trigger: {type: event, event: cart_updated}
reentry: {rule: restart}
goal:
  event: order_placed
  within: {duration: 7, unit: days}
  exit: true
steps:
  - id: wait
    actions:
      - action_type: flow.delay
        config: {duration: 4, unit: hours}
      - action_type: flow.split
        config:
          branches:
            - {weight: 50, goto_step_id: reminder}
            - {weight: 50, goto_step_id: discount}
  - id: reminder
    actions:
      - action_type: comms.send_email
        config:
          subject: "You left {{ trigger.data.item | default: 'something' }} behind"
          html: <p>It is still in your cart.</p>
  - id: discount
    actions:
      - action_type: comms.send_email
        config:
          subject: Ten percent off your cart
          html: <p>Use the code CART10 today.</p>
