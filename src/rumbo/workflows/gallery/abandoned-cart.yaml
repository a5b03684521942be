title: Abandoned cart
description: Reminds those who fill a cart and have not bought four hours later.
category: campaign
needs: An email connector, and the events cart_updated and order_completed.
document:
  name: Carrito abandonado
  trigger: {type: event, event: cart_updated}
  reentry: {rule: restart}
  steps:
    - id: wait
      actions:
        - action_type: flow.wait_for_event
          config: {event: order_completed, timeout_duration: 4, timeout_unit: hours, on_timeout_step: remind}
        - action_type: flow.end
          config: {status: completed}
    - id: remind
      actions:
        - action_type: comms.send_email
          config:
            subject: Tu carrito te espera
            html: <p>Guardamos lo que elegiste. Vuelve cuando quieras para terminar tu compra.</p>
