# A push and an email at nine, to people who have not found their way by then.
name: Onboarding
trigger: {type: event, event: signed_up}
goal: {event: project_created, exit: true}
steps:
  - id: nudge
    actions:
      - action_type: flow.wait_until
        config: {time: 09:00}
      - action_type: comms.send_push
        config: {title: Good morning, body: Add your first project.}
      - action_type: comms.send_email
        config: {subject: Getting started, html: <p>Add your first project.</p>}
