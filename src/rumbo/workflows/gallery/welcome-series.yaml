title: Welcome series
description: An email at sign-up, and another with a tip the next morning in each person's time zone.
category: campaign
needs: An email connector, and the event signed_up.
document:
  name: Serie de bienvenida
  trigger: {type: event, event: signed_up}
  reentry: {rule: once}
  steps:
    - id: welcome
      actions:
        - action_type: comms.send_email
          config:
            subject: Te damos la bienvenida
            html: "<p>Hola {{ subscriber.name | default: '' }}:</p><p>Tu cuenta está lista.</p>"
        - action_type: flow.delay
          config: {duration: 8, unit: hours}
        - action_type: flow.wait_until
          config: {time: "09:00"}
        - action_type: comms.send_email
          config:
            subject: Un consejo para empezar
            html: <p>Completa tu perfil para recibir lo que más te interesa.</p>
