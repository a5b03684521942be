name: Onboarding
description: A welcome at nine in each person's zone, then a tip that depends on their plan.
trigger: {type: event, event: signed_up}
reentry: {rule: once}
goal: {event: project_created, within: {duration: 14, unit: days}}
steps:
  - id: welcome
    actions:
      - action_type: flow.wait_until
        config: {time: "09:00"}
      - action_type: comms.send_push
        config:
          title: "Good morning, {{ subscriber.name | split: ' ' | first | default: 'there' }}"
          body: Your account is ready. Tap to add your first project.
      - action_type: comms.send_email
        config:
          subject: "Welcome aboard, {{ subscriber.name | split: ' ' | first | default: 'friend' }}"
          html: |
            <h1>Your account is ready</h1>
            <p>Plan your work, share it with your team, and see what is due this week.</p>
            <p><a href="https://example.com/projects/new">Add your first project</a></p>
      - action_type: flow.delay
        config: {duration: 3, unit: days}
      - action_type: flow.switch
        config:
          cases:
            - conditions: [{field: subscriber.attributes.plan, operator: eq, value: team}]
              goto_step_id: team
            - conditions: [{field: subscriber.attributes.plan, operator: eq, value: pro}]
              goto_step_id: pro
          default_step_id: free
  - id: team
    actions:
      - action_type: comms.send_email
        config:
          subject: Invite your colleagues
          html: <p>Your plan has ten seats. <a href="https://example.com/team">Fill them</a>.</p>
          topic: tips
  - id: pro
    actions:
      - action_type: comms.send_email
        config:
          subject: Three things that Pro unlocks
          html: <p><a href="https://example.com/pro">Reports, exports and reminders</a>.</p>
          topic: tips
  - id: free
    actions:
      - action_type: flow.split
        config:
          branches: [{weight: 50, goto_step_id: checklist}, {weight: 50, goto_step_id: video}]
  - id: checklist
    actions:
      - action_type: comms.send_email
        config:
          subject: Your first project in five steps
          html: <p>Follow <a href="https://example.com/start">this checklist</a>.</p>
          topic: tips
  - id: video
    actions:
      - action_type: comms.send_email
        config:
          subject: See a project take shape in two minutes
          html: <p>Watch <a href="https://example.com/tour">the tour</a>.</p>
          topic: tips
