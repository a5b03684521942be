title: Invoice follow-up
description: Each morning, writes once to the customer of every invoice that was issued two days before.
category: conversation
needs: A Zauru connector, your customers as subscribers, and an approved WhatsApp template with variables for the name and the invoice number.
document:
  name: Seguimiento de factura
  trigger: {type: scheduled, cron: "0 9 * * *"}
  steps:
    - id: read
      actions:
        - action_type: zauru.read_invoices
          config:
            days_ago: 2
            status: emitted
            limit: 100
            next_page: true
            output_key: recent
        - action_type: flow.condition
          config:
            conditions: [{field: zauru.recent.count, operator: gt, value: 0}]
            on_true_step: follow_up
            on_false_step: done
    - id: follow_up
      actions:
        - action_type: flow.for_each
          config:
            items: zauru.recent.items
            workflow: customer
            match: {email: item.customer_email, phone: item.customer_phone}
            key: item.id
        - action_type: flow.condition
          config:
            conditions: [{field: zauru.recent.has_more, operator: eq, value: true}]
            on_true_step: more
            on_false_step: done
    - id: more
      actions:
        - action_type: flow.delay
          config: {duration: 1, unit: seconds}
        - action_type: flow.goto_step
          config: {target_step_id: read}
    - id: done
      actions:
        - action_type: flow.end
          config: {status: completed}
companions:
  customer:
    name: Seguimiento de factura (cliente)
    trigger: {type: manual}
    steps:
      - id: write
        actions:
          - action_type: comms.send_template
            config:
              template_name: seguimiento_factura
              language_code: es
              components:
                - type: body
                  parameters:
                    - {type: text, text: "{{ item.customer_name | default: 'cliente' }}"}
                    - {type: text, text: "{{ item.number | default: item.id }}"}
          - action_type: flow.end
            config: {status: completed}
