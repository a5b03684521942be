# One email for all the comments of half an hour.
name: Comment digest
trigger: {type: event, event: comment_received}
steps:
  - id: gather
    actions:
      - action_type: flow.digest
        config: {duration: 30, unit: minutes}
      - action_type: comms.send_email
        config:
          subject: "New comments: {{ digest.count }}"
          html: |
            <ul>{% for event in digest.events %}<li>{{ event.data.text }}</li>{% endfor %}</ul>
