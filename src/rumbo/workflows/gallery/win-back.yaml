title: Win back
description: A push to an audience that you choose, and an email to those who have not opened the app three days later.
category: campaign
needs: Push and email connectors, and the event app_opened.
document:
  name: Reactivación
  trigger: {type: manual}
  steps:
    - id: nudge
      actions:
        - action_type: comms.send_push
          config: {title: Te echamos de menos, body: Hay novedades desde tu última visita.}
        - action_type: flow.wait_for_event
          config: {event: app_opened, timeout_duration: 3, timeout_unit: days, on_timeout_step: email}
        - action_type: flow.end
          config: {status: completed}
    - id: email
      actions:
        - action_type: comms.send_email
          config:
            subject: Mira lo que hay de nuevo
            html: <p>Hace tiempo que no te vemos. Esto es lo que ha cambiado.</p>
