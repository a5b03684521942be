"""The phrases that explain a person's runs, in Spanish, by their English."""

WEEKDAYS = ("lun", "mar", "mié", "jue", "vie", "sáb", "dom")
MONTHS = ("ene", "feb", "mar", "abr", "may", "jun", "jul", "ago", "sep", "oct", "nov", "dic")

PHRASES = {
    "is": "es",
    "is not": "no es",
    "is greater than": "es mayor que",
    "is at least": "es al menos",
    "is less than": "es menor que",
    "is at most": "es como máximo",
    "is one of": "es uno de",
    "is none of": "no es ninguno de",
    "contains": "contiene",
    "does not contain": "no contiene",
    "starts with": "empieza con",
    "ends with": "termina con",
    "has a value": "tiene un valor",
    "has no value": "no tiene valor",
    "is within the last": "fue hace menos de",
    "is not within the last": "no fue hace menos de",
    "is older than": "fue hace más de",
    "has changed": "cambió",
    "seconds": "segundos",
    "minutes": "minutos",
    "hours": "horas",
    "days": "días",
    "weeks": "semanas",
    "email": "correo",
    "it had no value": "no tenía valor",
    "it was {}": "era {}",
    "yes, {}": "sí, {}",
    "no, {}": "no, {}",
    "Nothing": "Nada",
    "{} at {} ({})": "{} a las {} ({})",
    "The exit conditions held.": "Se cumplieron las condiciones de salida.",
    "It began to wait, until {} at most.": "Empezó a esperar, como máximo hasta el {}.",
    "It began to wait, until {}.": "Empezó a esperar, hasta el {}.",
    "The wait ended.": "La espera terminó.",
    "{} failed. {}": "{} falló. {}",
    "The event '{}' came.": "Llegó el evento '{}'.",
    "Another entry joined its digest.": "Otra entrada se sumó a su resumen.",
    "It was moved to a newer version by {}.": "{} lo pasó a una versión más nueva.",
    "{} was retried by an operator.": "Un operador reintentó {}.",
    "{} was skipped by an operator.": "Un operador omitió {}.",
    "The run completed. {}": "El recorrido se completó. {}",
    "The run was cancelled. {}": "El recorrido se canceló. {}",
    "the message was skipped. {}": "el mensaje se omitió. {}",
    "sent.": "enviado.",
    "'{}' happened.": "ocurrió '{}'.",
    "they answered {}.": "respondió {}.",
    "the decision was '{}'.": "la decisión fue '{}'.",
    "it closed with {} in it.": "terminó con un total de {}.",
    "queued.": "en cola.",
    "done.": "hecho.",
    "{}: went to '{}'": "{}: fue a '{}'",
    "{}, as the time was up.": "{}, porque se acabó el tiempo.",
    "the trigger's conditions did not hold": "no se cumplieron las condiciones del disparador",
    "this workflow takes each person only once": "este flujo admite a cada persona una sola vez",
    "an earlier run of theirs had not ended": "su recorrido anterior no había terminado",
    "too little time had passed since their previous run": (
        "su recorrido anterior era demasiado reciente"
    ),
    "a later entry at the same moment took its place": "otra entrada simultánea ocupó su lugar",
    "too many workflows had started one another in a chain": (
        "demasiados flujos se habían iniciado en cadena"
    ),
    "A message by {} was skipped. {}": "Se omitió un mensaje por {}. {}",
    "A message by {} failed. {}": "Falló un mensaje por {}. {}",
    "A message by {} bounced. {}": "Rebotó un mensaje por {}. {}",
    "They did not enter, because {}.": "No entró porque {}.",
    "It is stuck until an operator retries or skips this action. {}": (
        "Está detenido hasta que un operador reintente u omita esta acción. {}"
    ),
    "The run is paused until someone resumes it.": (
        "El recorrido está en pausa hasta que alguien lo reanude."
    ),
    "The execution is paused until someone resumes it.": (
        "La ejecución está en pausa hasta que alguien la reanude."
    ),
    "It is about to do: {}.": "Está por hacer: {}.",
    "{}: the message is due to leave on {}.": "{}: el mensaje debe salir el {}.",
    "the run ends": "el recorrido termina",
    "comes: {}": "sigue: {}",
    "It is waiting until {}. Then {}.": "Espera hasta el {}. Después {}.",
    "It is waiting. Then {}.": "Está esperando. Después {}.",
    "the event '{}'": "el evento '{}'",
    "a reply": "una respuesta",
    "a response": "una respuesta",
    "a decision": "una decisión",
    "It is waiting for {}. Then {}.": "Espera {}. Después {}.",
    "it goes to '{}'": "va a '{}'",
    " If none has come by {}, {}.": " Si no llega antes del {}, {}.",
    "They have not entered, because the workflow has not been published.": (
        "No ha entrado porque el flujo no se ha publicado."
    ),
    "they were not in the audience of any start": "no estaba en la audiencia de ningún inicio",
    "its trigger ({}: {}) has not fired for them": (
        "el disparador ({}: {}) no se ha activado para esta persona"
    ),
    "They have not entered, because {}.": "No ha entrado porque {}.",
    " The workflow is switched off.": " El flujo está apagado.",
    " The trigger's conditions hold for them now.": " Ahora cumple las condiciones del disparador.",
    " The trigger's conditions do not hold for them now.": (
        " Ahora no cumple las condiciones del disparador."
    ),
    "the event '{}' has never been reported for them": (
        "nunca se ha reportado el evento '{}' para esta persona"
    ),
    "their last '{}' was on {}": "su último '{}' fue el {}",
    "{}, before this version was published": "{}, antes de publicarse esta versión",
    "{}, and it was reported as history or while the workflow was switched off": (
        "{}, y se reportó como historial o con el flujo apagado"
    ),
}
