# Answers a WhatsApp message with a menu, and hands those who want to buy to a seller.
name: WhatsApp menu
trigger: {type: message.inbound}
reentry: {rule: not_while_inside, cooldown_hours: 12}
steps:
  - id: menu
    actions:
      - action_type: comms.send_interactive
        config:
          body: ¡Hola! ¿En qué podemos ayudarte?
          buttons:
            - {id: ventas, title: Quiero comprar}
            - {id: horario, title: Horarios}
          response_policy:
            timeout_duration: 30
            timeout_unit: minutes
            on_timeout_step: farewell
      - action_type: flow.evaluate_reply
        config:
          matches:
            - conditions: [{field: reply.button_id, operator: eq, value: ventas}]
              goto_step_id: sales
          default_step_id: hours
  - id: sales
    actions:
      - action_type: crm.assign_seller
        config: {mode: round_robin, employee_ids: [1]}
      - action_type: comms.send_message
        config:
          body: "{{ crm.assigned_employee_name }} te escribirá en un momento."
  - id: hours
    actions:
      - action_type: comms.send_message
        config:
          body: Abrimos de lunes a sábado, de 9:00 a 18:30.
  - id: farewell
    actions:
      - action_type: comms.send_message
        config:
          body: Aquí estaremos cuando nos necesites.
