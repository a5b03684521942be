timezone: America/Guatemala
scenarios:
  - name: a buyer is handed to a seller
    subscriber: {phone: +50255550142}
    story:
      - reply: Buenas tardes
      - expect:
          messages:
            - {to: +50255550142, buttons: [Quiero comprar, Horarios]}
          status: waiting_for_reply
      - reply: Quiero comprar
      - expect:
          messages:
            - contains: te escribirá
          step: sales

  - name: any other answer gets the opening hours
    subscriber: {phone: +50255550142}
    story:
      - reply: Hola
      - reply: no
      - expect: {step: hours, status: completed}

  - name: silence ends with a farewell
    subscriber: {phone: +50255550142}
    story:
      - reply: Hola
      - wait: 31 minutes
      - expect: {step: farewell, status: completed}
