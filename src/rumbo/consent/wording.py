"""What subscribers read, in each language."""

WORDING = {
    "en": {
        "footer": "Unsubscribe or manage preferences",
        "title": "Your preferences",
        "question": "Stop getting these emails?",
        "scope_all": "This stops marketing email from {project} to {address}.",
        "scope_topic": "This stops email about {topic} from {project} to {address}.",
        "unsubscribe": "Unsubscribe",
        "unsubscribed": "You are unsubscribed",
        "stopped_all": "{address} gets no more marketing email from {project}.",
        "stopped_topic": "{address} gets no more email about {topic} from {project}.",
        "resubscribe": "Subscribe again",
        "choose": "Choose what you get",
        "what": "Messages",
        "everything": "Allow this channel",
        "everything_note": "With this off, nothing below is sent on it.",
        "save": "Save preferences",
        "saved": "Your preferences are saved.",
        "still_sent": "Receipts and security messages are still sent.",
        "invalid": "This link is not valid",
        "invalid_note": "Check that it was copied whole, or open it from the email again.",
        "other_language": "Español",
        "email": "Email",
        "push": "Push",
        "sms": "SMS",
        "whatsapp": "WhatsApp",
    },
    "es": {
        "footer": "Darse de baja o cambiar preferencias",
        "title": "Tus preferencias",
        "question": "¿Dejar de recibir estos correos?",
        "scope_all": "{project} dejará de enviar correos promocionales a {address}.",
        "scope_topic": "{project} dejará de enviar correos sobre {topic} a {address}.",
        "unsubscribe": "Darme de baja",
        "unsubscribed": "Te diste de baja",
        "stopped_all": "{address} ya no recibe correos promocionales de {project}.",
        "stopped_topic": "{address} ya no recibe correos sobre {topic} de {project}.",
        "resubscribe": "Volver a suscribirme",
        "choose": "Elige qué recibes",
        "what": "Mensajes",
        "everything": "Permitir este canal",
        "everything_note": "Si lo desactivas, no se envía por ahí nada de lo siguiente.",
        "save": "Guardar preferencias",
        "saved": "Guardamos tus preferencias.",
        "still_sent": "Los recibos y avisos de seguridad se siguen enviando.",
        "invalid": "Este enlace no es válido",
        "invalid_note": "Revisa que esté completo, o ábrelo de nuevo desde el correo.",
        "other_language": "English",
        "email": "Correo",
        "push": "Push",
        "sms": "SMS",
        "whatsapp": "WhatsApp",
    },
}


def language_of(*locales: str | None) -> str:
    """That of the first locale that there is wording for."""
    languages = ((locale or "").strip().partition("-")[0].lower() for locale in locales)
    return next((language for language in languages if language in WORDING), "en")
