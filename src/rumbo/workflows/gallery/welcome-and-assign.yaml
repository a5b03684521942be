title: Welcome and assign
description: Greets someone who writes for the first time, hears what they want, and introduces their seller.
category: conversation
needs: A WhatsApp connector, or the chat simulator.
takes_sellers: true
document:
  name: Bienvenida y asignación
  trigger:
    type: message.inbound
    conditions: [{field: trigger.is_first_message, operator: eq, value: true}]
  reentry: {rule: not_while_inside, cooldown_hours: 12}
  steps:
    - id: welcome
      actions:
        - action_type: comms.send_message
          config: {body: "Hola {{ trigger.sender_name }}, gracias por escribirnos. ¿Qué estás buscando?"}
        - action_type: flow.wait_for_reply
          config: {timeout_duration: 24, timeout_unit: hours}
        - action_type: crm.assign_seller
          config: {mode: round_robin, employee_ids: [], level: lead}
        - action_type: notification.send_internal
          config:
            recipient_mode: context
            recipient_field: crm.assigned_employee_id
            event_type: workflow.assignment
            title: Nuevo lead
            message: "{{ trigger.sender_name }}: {{ reply.text }}"
        - action_type: comms.send_message
          config: {body: "Perfecto. {{ crm.assigned_employee_name }} seguirá contigo por aquí."}
        - action_type: flow.end
          config: {status: completed}
