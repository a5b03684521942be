title: Qualify a lead with buttons
description: Asks whoever writes what they need, and gives those who want to buy to the next seller.
category: conversation
needs: A WhatsApp connector, or the chat simulator.
takes_sellers: true
document:
  name: Calificar lead con botones
  trigger: {type: message.inbound}
  reentry: {rule: not_while_inside, cooldown_hours: 12}
  steps:
    - id: ask
      actions:
        - action_type: comms.send_interactive
          config:
            body: "Hola {{ trigger.sender_name }}, ¿en qué podemos ayudarte?"
            buttons:
              - {id: ventas, title: Quiero comprar}
              - {id: soporte, title: Necesito ayuda}
            response_policy: {await_reply: true, timeout_duration: 12, timeout_unit: hours}
        - action_type: flow.evaluate_reply
          config:
            matches:
              - conditions:
                  - any:
                      - {field: reply.button_id, operator: eq, value: ventas}
                      - {field: reply.text, operator: contains, value: precio}
                goto_step_id: sales
            default_step_id: help
    - id: sales
      actions:
        - action_type: crm.assign_seller
          config: {mode: round_robin, employee_ids: [], level: lead}
        - action_type: notification.send_internal
          config:
            recipient_mode: context
            recipient_field: crm.assigned_employee_id
            event_type: workflow.assignment
            title: Nuevo lead
            message: "{{ trigger.sender_name }} quiere comprar."
        - action_type: comms.send_message
          config: {body: "¡Gracias! {{ crm.assigned_employee_name }} te atenderá por aquí."}
        - action_type: flow.end
          config: {status: completed}
    - id: help
      actions:
        - action_type: notification.send_internal
          config:
            recipient_mode: specific
            recipient_employee_ids: []
            title: Piden ayuda
            message: "{{ trigger.sender_name }}: {{ reply.text }}"
        - action_type: comms.send_message
          config: {body: "Cuéntanos los detalles y alguien del equipo te responderá por aquí."}
        - action_type: flow.end
          config: {status: completed}
