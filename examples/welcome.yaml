# A greeting at once, and the next morning a tip that depends on the plan.
name: Welcome
trigger: {type: event, event: signed_up}
reentry: {rule: once}
steps:
  - id: greet
    actions:
      - action_type: comms.send_email
        config:
          subject: "Welcome, {{ subscriber.name | default: 'friend' }}"
          html: <p>Your account is ready.</p>
      - action_type: flow.wait_until
        config: {time: 09:00}
      - action_type: flow.condition
        config:
          conditions:
            - {field: subscriber.attributes.plan, operator: eq, value: pro}
          on_true_step: pro
          on_false_step: free
  - id: pro
    actions:
      - action_type: comms.send_email
        config:
          subject: Three things that Pro unlocks
          html: <p>Reports, exports and reminders.</p>
          topic: tips
  - id: free
    actions:
      - action_type: comms.send_email
        config:
          subject: Getting started
          html: <p>Most people begin by adding a first project.</p>
          topic: tips
      - action_type: subscriber.tag
        config: {add: [nurtured]}
