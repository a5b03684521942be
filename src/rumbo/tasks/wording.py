"""What members read outside the console, in their language."""

from typing import Any

from rumbo.db.runtime import dumps
from rumbo.engine.members import Member
from rumbo.tasks.tasks import Task

_ENGLISH = {
    "lang": "en",
    "subject": "Decision needed",
    "explanation": "Each button opens a page where you confirm. The links are for you alone.",
    "comment": "Comment",
    "with_comment": "with a comment",
    "choose": "Choose an option.",
    "bad_link": "This link has expired, or was not copied whole.",
    "needs_comment": "This option needs a comment.",
    "confirm": "Confirm",
    "undo": "Undo",
    "undo_hint": "You can undo this for one minute.",
    "you_chose": "You chose",
    "decided_by": "Decided by",
    "cancelled": "This task was cancelled.",
    "expired": "This task has expired.",
    "not_yours": "This task is no longer assigned to you.",
    "too_late": "It is too late: this task has been decided, or is closed.",
    "decide_here": "Decide here",
    "changed": "The record has changed since this was asked",
}
_SPANISH = {
    "lang": "es",
    "subject": "Decisión pendiente",
    "explanation": "Cada botón abre una página para confirmar. Los enlaces son solo para ti.",
    "comment": "Comentario",
    "with_comment": "con comentario",
    "choose": "Elige una opción.",
    "bad_link": "Este enlace ha caducado o no se copió entero.",
    "needs_comment": "Esta opción necesita un comentario.",
    "confirm": "Confirmar",
    "undo": "Deshacer",
    "undo_hint": "Puedes deshacerlo durante un minuto.",
    "you_chose": "Elegiste",
    "decided_by": "Decidido por",
    "cancelled": "Esta tarea se canceló.",
    "expired": "Esta tarea ha expirado.",
    "not_yours": "Esta tarea ya no está asignada a ti.",
    "too_late": "Es demasiado tarde: la tarea ya se decidió o está cerrada.",
    "decide_here": "Decide aquí",
    "changed": "El registro cambió después de la pregunta",
    "Approve": "Aprobar",
    "Reject": "Rechazar",
}


def words_in(locale: str | None) -> dict[str, str]:
    return _SPANISH if (locale or "").lower().startswith("es") else _ENGLISH


def words_for(member: Member) -> dict[str, str]:
    return words_in(member.locale)


def label_for(member: Member, label: str) -> str:
    """Only the default options are translated; others are their author's words."""
    return words_for(member).get(label, label) if label in ("Approve", "Reject") else label


def changes_for(member: Member, task: Task) -> str:
    """Empty unless the question no longer tells the truth about its record."""
    changes = [
        f"{field}: {_shown(change['before'])} → {_shown(change['after'])}"
        for field, change in (task.record_changes or {}).items()
    ]
    return f"{words_for(member)['changed']}. {'; '.join(changes)}" if changes else ""


def description_for(member: Member, task: Task) -> str:
    return f"{changes_for(member, task)}\n\n{task.description or ''}".strip()


def _shown(value: Any) -> str:
    return "—" if value is None else (value if isinstance(value, str) else dumps(value) or "")[:200]
