"""Purchase orders: a manager approves the large ones, and the decision is written back."""

from rumbo.demo.client import Client
from rumbo.engine.model import Json

_ORDERS = (
    ("PO-1041", "Office chairs", 2_400),
    ("PO-1042", "Printer paper", 90),
    ("PO-1043", "Delivery van", 18_500),
    ("PO-1044", "Trade fair stand", 3_200),
    ("PO-1045", "Laptops for support", 4_750),
)


def _over(total: int) -> list[Json]:
    return [{"field": "record.total", "operator": "gt", "value": total}]


_RULE = {
    "name": "Large purchase orders",
    "object": "purchase_order",
    "events": ["insert"],
    "conditions": _over(1_000),
    "task": {
        "title": "Approve {{ record.id }}: {{ record.item | default: 'a purchase' }}",
        "description": "The total is {{ record.total | default: 0 }} USD.",
        "assigned_role": "admin",
        "options": [
            {"id": "approve", "label": "Approve"},
            {"id": "reject", "label": "Reject", "require_comment": True},
        ],
        "urgent_if": _over(10_000),
        "due_in_minutes": 4_320,
        "on_resolve_workflow": "note-the-decision",
    },
}
_NOTE = {
    "action_type": "record.save",
    "config": {
        "object": "purchase_order",
        "id": "{{ trigger.data.record_id | default: '' }}",
        "fields": {"status": "{{ trigger.data.outcome | default: 'unknown' }}"},
    },
}


async def start_approvals(api: Client) -> None:
    await api.put("/objects/purchase_order", {"label": "Purchase orders"})
    steps = [{"id": "note", "actions": [_NOTE]}]
    await api.publish("note-the-decision", {"name": "Note the decision", "steps": steps})
    await api.put("/decision-rules/large-purchase-orders", _RULE)
    records = [
        {"id": id, "fields": {"item": item, "total": total, "status": "requested"}}
        for id, item, total in _ORDERS
    ]
    await api.post("/objects/purchase_order/records/batch", {"records": records})
    await api.post("/clock", {"advance_seconds": 0})
    [first] = (await api.get("/tasks?object=purchase_order&record_id=PO-1041"))["items"]
    await api.post(f"/tasks/{first['id']}/resolve", {"outcome": "approve"})
