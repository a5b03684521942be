# A manager decides on each large refund, and the customer is told.
name: Refund approval
trigger:
  type: record
  object: refund
  events: [insert]
  subscriber: record.customer
  conditions:
    - {field: record.amount, operator: gt, value: 500}
steps:
  - id: ask
    actions:
      - action_type: task.create
        config:
          title: "Refund of {{ record.amount | default: '?' }}"
          assigned_role: admin
          due_in_minutes: 240
          escalate_after_minutes: 60
          on_expired_step: refused
      - action_type: flow.condition
        config:
          conditions: [{field: task.outcome, operator: eq, value: approve}]
          on_true_step: approved
          on_false_step: refused
  - id: approved
    actions:
      - action_type: comms.send_email
        config:
          subject: Your refund is on its way
          text: It should reach you within five days.
          transactional: true
  - id: refused
    actions:
      - action_type: comms.send_email
        config:
          subject: About your refund
          text: "{{ task.comment | default: 'We could not approve it.' }}"
          transactional: true
