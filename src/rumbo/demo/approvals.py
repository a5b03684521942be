"""A back office: large purchases need a manager within a day, and then a director.

The project has no webhook connector, so what the ERP would be told is captured.
"""

from rumbo.demo.client import Client
from rumbo.engine.model import Json

_ORDERS = "/objects/purchase_order"
_MANAGER, _DIRECTOR = "ines.marroquin@example.com", "oscar.paiz@example.com"


def _over(total: int) -> list[Json]:
    return [{"field": "record.total", "operator": "gt", "value": total}]


_RULE = {
    "name": "Purchases over 1,000",
    "object": "purchase_order",
    "conditions": _over(1_000),
    "task": {
        "title": "Approve {{ record.id }}: {{ record.item | default: 'a purchase' }}",
        "description": "{{ record.total | default: 0 }} USD to"
        " {{ record.supplier | default: 'an unnamed supplier' }}.",
        "options": [
            {"id": "approve", "label": "Approve"},
            {"id": "reject", "label": "Reject", "require_comment": True},
        ],
        "assigned_role": "manager",
        "urgent_if": _over(10_000),
        "due_in_minutes": 24 * 60,
        "escalate_after_minutes": 0,
        "escalate_to_role": "director",
        "on_resolve_workflow": "note-the-decision",
        "callback_connector": "erp",
    },
}
_NOTE = {
    "action_type": "record.save",
    "config": {
        "object": "purchase_order",
        "id": "{{ trigger.data.record_id | default: '' }}",
        "fields": {"decision": "{{ trigger.data.outcome | default: 'unknown' }}"},
    },
}
_SUBSCRIPTION = {
    "name": "New purchases to the ERP",
    "object": "purchase_order",
    "events": ["insert"],
    "connector": "erp",
}


async def start_approvals(api: Client) -> None:
    """Over a day must pass before `continue_approvals`, so that the van escalates."""
    await api.put(f"/members/{_MANAGER}", {"name": "Inés Marroquín", "roles": ["manager"]})
    await api.put(f"/members/{_DIRECTOR}", {"name": "Óscar Paiz", "roles": ["director"]})
    await api.put(_ORDERS, {"label": "Purchase orders"})
    steps = [{"id": "note", "actions": [_NOTE]}]
    await api.publish("note-the-decision", {"name": "Note a purchase's decision", "steps": steps})
    await api.put("/decision-rules/large-purchases", _RULE)
    await api.put("/webhook-subscriptions/purchases-to-the-erp", _SUBSCRIPTION)
    await _order(
        api,
        ("PO-1041", "12 office chairs", "Muebles del Valle", 2_400),
        ("PO-1042", "Printer paper", "Papelería Central", 90),
        ("PO-1043", "Delivery van", "Motores del Sur", 18_500),
        ("PO-1044", "Espresso machine", "Café y Vapor", 3_900),
    )
    await _decide(api, "PO-1041", "approve")
    await _decide(api, "PO-1044", "reject", "Let's repair the one we have.")


async def continue_approvals(api: Client) -> None:
    await _order(
        api,
        ("PO-1045", "Trade fair stand", "Expo Montajes", 3_200),
        ("PO-1046", "Cleaning supplies", "Limpio Total", 240),
        ("PO-1047", "5 laptops for support", "Compu Istmo", 4_750),
    )
    await api.put(f"{_ORDERS}/records/PO-1045", {"fields": {"total": 4_100}, "actor": "purchasing"})


async def _order(api: Client, *orders: tuple[str, str, str, int]) -> None:
    records = [
        {"id": id, "fields": {"item": item, "supplier": supplier, "total": total}}
        for id, item, supplier, total in orders
    ]
    await api.post(f"{_ORDERS}/records/batch", {"records": records, "actor": "purchasing"})
    await api.post("/clock", {"advance_seconds": 0})


async def _decide(api: Client, order: str, outcome: str, comment: str | None = None) -> None:
    [task] = (await api.get(f"/tasks?object=purchase_order&record_id={order}"))["items"]
    decision = {"outcome": outcome, "comment": comment, "member": _MANAGER}
    await api.post(f"/tasks/{task['id']}/resolve", decision)
