"""What a file's columns mean, from their English or Spanish headings."""

import re
from collections import Counter
from collections.abc import Sequence

from rumbo.consent.opt_outs import CHANNELS
from rumbo.engine.scalars import fold
from rumbo.errors import Invalid, did_you_mean

Mapping = dict[str, str | None]
"""By heading: a field, `attributes.NAME`, or None to leave the column out."""

ATTRIBUTE = "attributes."
IDENTIFIERS = ("external_id", "email", "phone")

# Compared without case, accents, spaces or punctuation. Those of consent may name a channel too,
# as in "Do not email".
_HEADINGS = {
    "external_id": "id, external id, user id, customer id, client id, subscriber id, contact id,"
    " id externo, identificador, id cliente, id de cliente, id del cliente, id usuario,"
    " id de usuario, codigo cliente, codigo de cliente",
    "email": "email, email address, mail, contact email, customer email, correo, correo e,"
    " correo electronico, direccion de correo, direccion de correo electronico, direccion de email",
    "phone": "phone, phone number, telephone, tel, mobile, mobile phone, mobile number, cell,"
    " cell phone, whatsapp, telefono, numero de telefono, telefono movil, telefono celular,"
    " movil, celular, numero de celular",
    "name": "name, full name, customer name, contact name, nombre, nombre completo,"
    " nombre y apellido, nombre y apellidos, nombre del cliente",
    "first_name": "first name, given name, nombres, nombre de pila, primer nombre",
    "last_name": "last name, surname, family name, apellido, apellidos",
    "timezone": "time zone, tz, zona horaria, huso horario",
    "locale": "locale, language, lang, idioma",
    "tags": "tags, tag, labels, etiquetas, etiqueta",
    "subscribed": "subscribed, opt in, opted in, consent, marketing consent, accepts marketing,"
    " suscrito, suscrita, suscripto, consentimiento, acepta marketing, acepta publicidad",
    "unsubscribed": "unsubscribed, unsubscribe, unsubscribed at, opt out, opted out,"
    " do not contact, do not, has opted out of, unsubscribed from all, unsubscribe date,"
    " unsub time, baja, de baja, dado de baja, dada de baja, fecha de baja, desuscrito,"
    " no contactar",
}
FIELDS = (
    *(field for field in _HEADINGS if field != "first_name"),
    *(f"{field}.{channel}" for field in ("subscribed", "unsubscribed") for channel in CHANNELS),
)
_REPEAT = re.compile(r" \(\d+\)$")


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))


_BY_HEADING = {
    squeezed(heading): field for field, known in _HEADINGS.items() for heading in known.split(",")
}


def field_named(heading: str) -> str | None:
    if field := _BY_HEADING.get(plain := squeezed(_REPEAT.sub("", heading))):
        return field
    for channel in CHANNELS:
        field = _BY_HEADING.get(plain.replace("correo", "email").replace(channel, ""))
        if field in ("subscribed", "unsubscribed"):
            return f"{field}.{channel}"
    return None


def name_columns(header: Sequence[str]) -> list[str]:
    """Each different from the others."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = " ".join(cell.replace("\0", "").split())[:200] or f"Column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)


def guess_mapping(columns: Sequence[str]) -> Mapping:
    fields = {column: field_named(column) for column in columns}
    has_name = "name" in fields.values()
    mapping: Mapping = {}
    for column, field in fields.items():
        if field == "first_name":
            field = None if has_name else "name"
        elif field == "last_name" and has_name == ("first_name" in fields.values()):
            field = None
        if fold(column).startswith(ATTRIBUTE):
            field = ATTRIBUTE + column[len(ATTRIBUTE) :]
        name = "_".join(re.findall(r"[^\W_]+", fold(column)))
        mapping[column] = field or (ATTRIBUTE + name if name else None)
    return mapping


def check_column(columns: Sequence[str], column: str, at: str) -> None:
    if column not in columns:
        raise Invalid.at(at, f"The file has no such column.{did_you_mean(column, columns)}")


def complete_mapping(columns: Sequence[str], corrections: Mapping) -> Mapping:
    for column, target in corrections.items():
        check_column(columns, column, at := f"mapping.{column}")
        if target is not None and target not in FIELDS:
            name = target.removeprefix(ATTRIBUTE)
            if name == target or not 0 < len(name.strip()) <= 200 or "\0" in name:
                raise Invalid.at(at, f"Use {ATTRIBUTE}NAME, null or one of: {', '.join(FIELDS)}.")
    return guess_mapping(columns) | corrections


def mapping_problem(mapping: Mapping) -> str | None:
    """Why the file cannot be imported like this."""
    uses = Counter(target for target in mapping.values() if target and target != "tags")
    for target, times in uses.items():
        if times > 1:
            rivals = " and ".join(f"'{column}'" for column in mapping if mapping[column] == target)
            return f"The columns {rivals} would each be {target}. Choose one in the mapping."
    if not any(field in uses for field in IDENTIFIERS):
        found = ", ".join(f"'{column}'" for column in list(mapping)[:10])
        return f"No column is an external id, an email or a phone. Map one of these: {found}."
    return None
