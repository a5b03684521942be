"""Each workflow template and each action preset, from the gallery or palette to its outcome."""

from datetime import datetime, timedelta

from tests.support.chats import ON_MESSAGE, add_members, say
from tests.support.documents import act, step, where, workflow
from tests.support.whatsapp import template
from tests.support.zauru import invoice


async def install(api, id, *sellers):
    await add_members(api, *sellers)
    use = {"key": id, "sellers": [f"{name}@example.com" for name in sellers]}
    drafts = (await api.post(f"/workflow-templates/{id}/drafts", use))["items"]
    for draft in reversed(drafts):
        warnings = (await api.post(f"/workflows/{draft['key']}/publish"))["warnings"]
        assert not [one for one in warnings if "24-hour" in one["message"]]


async def subjects(api, who):
    return [one.get("subject") or one["title"] for one in await api.messages(subscriber=who)]


async def day_that_is_read_next(api):
    """Two days before the one on which 09:00 next comes in Guatemala."""
    now = datetime.fromisoformat((await api.get("/clock"))["now"])
    return str((now + timedelta(hours=24 - 15) - timedelta(days=2)).date())


async def test_a_template_never_replaces_a_workflow(api):
    await api.put("/workflows/mine", workflow(say("Hola")))
    await api.post("/workflow-templates/welcome-series/drafts", {"key": "mine"}, expect=409)
    use = {"key": "other", "sellers": ["nobody@example.com"]}
    await api.post("/workflow-templates/qualify-lead/drafts", use, expect=422)
    assert (await api.get("/workflows/mine"))["name"] == "Flow"


async def test_qualify_lead(api, whatsapp):
    await install(api, "qualify-lead", "Carlos", "Diana")
    for sender, button in (("50255550101", "ventas"), ("50255550102", "soporte")):
        await whatsapp.say("Hola", sender=sender)
        await whatsapp.tap(button, sender=sender)
    assert "Carlos te atenderá" in whatsapp.texts[1]
    assert "alguien del equipo" in whatsapp.texts[3]
    notices = await api.items("/notices", member="carlos@example.com")
    assert [one["message"] for one in notices] == ["Ana: Necesito ayuda", "Ana quiere comprar."]


async def test_welcome_and_assign(api, whatsapp):
    await install(api, "welcome-and-assign", "Carlos")
    for text in ("Hola", "Una mesa", "gracias"):
        await whatsapp.say(text)
    assert whatsapp.texts[1:] == ["Perfecto. Carlos seguirá contigo por aquí."]
    [lead] = await api.items("/leads", seller="carlos@example.com")
    assert lead["name"] == "Ana"


async def test_invoice_follow_up_reaches_each_invoices_own_customer_once(api, whatsapp, zauru):
    whatsapp.templates = [template("seguimiento_factura", "Hola {{1}}, factura {{2}}")]
    day = await day_that_is_read_next(api)
    rows = [
        invoice(1, day, phone="5555-0101"),
        invoice(2, day, email="Beto@Example.com"),
        invoice(3, day, phone="502 5555 0101 / 2222-0000"),
        invoice(4, day, phone="5555-0199"),
        invoice(5, day, phone="5555-0101", voided=True),
        invoice(6, day, phone="5555-0101", email="beto@example.com"),
    ]
    await zauru.connect(api, rows)
    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    await api.put("/subscribers/beto", {"phone": "+50255550102", "email": "beto@example.com"})
    await install(api, "invoice-follow-up")
    await api.advance(days=1)
    await api.put("/workflows/invoice-follow-up", await _with_any_date(api))
    await api.post("/workflows/invoice-follow-up/publish")
    await api.advance(days=1)
    sent = [
        (m["to"], m["template"]["components"][0]["parameters"][1]["text"]) for m in whatsapp.sent
    ]
    assert sorted(sent) == [
        ("+50255550101", "F-1"),
        ("+50255550101", "F-3"),
        ("+50255550102", "F-2"),
    ]
    runs = await api.items("/runs", workflow="invoice-follow-up")
    assert [run["context"]["zauru"]["recent"]["count"] for run in runs] == [5, 5]
    trail = (await api.get(f"/runs/{runs[0]['id']}"))["trail"]
    assert [e["detail"] for e in trail if e["action_type"] == "flow.for_each"][-1] == {
        "started": 0,
        "repeated": 3,
        "unmatched": 2,
        "unmatched_items": ["beto@example.com / 5555-0101 (#6)", "5555-0199 (#4)"],
    }
    for run in await api.items("/runs", workflow="invoice-follow-up-customer"):
        assert "zauru" not in run["context"]


async def test_invoice_follow_up_goes_past_a_hundred_invoices(api, zauru):
    day = await day_that_is_read_next(api)
    await zauru.connect(
        api, [invoice(n, day, email=f"p{n - 1}@example.com") for n in range(1, 206)]
    )
    await api.add_people(205)
    await install(api, "invoice-follow-up")
    await api.advance(days=1, seconds=5)
    runs = await api.items("/runs", workflow="invoice-follow-up-customer")
    assert sorted(run["context"]["item"]["id"] for run in runs) == list(range(1, 206))


async def test_a_lead_who_was_later_imported_as_a_customer_is_followed_up(api, whatsapp, zauru):
    await zauru.connect(api, [invoice(1, await day_that_is_read_next(api), phone="5555-0101")])
    await whatsapp.say("Hola")
    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    await install(api, "invoice-follow-up")
    await api.advance(days=1)
    [run] = await api.items("/runs", workflow="invoice-follow-up-customer")
    assert run["subscriber"] == "ana"


async def test_switching_off_the_customers_workflow_holds_the_follow_up(api, zauru):
    await zauru.connect(api, [invoice(1, await day_that_is_read_next(api), phone="5555-0101")])
    await api.put("/subscribers/ana", {"phone": "+50255550101"})
    await install(api, "invoice-follow-up")
    await api.post("/workflows/invoice-follow-up-customer/disable")
    await api.advance(days=1)
    [run] = await api.items("/runs")
    assert "switched off" in run["error"]
    await api.post("/workflows/invoice-follow-up-customer/enable")
    await api.post(f"/runs/{run['id']}/retry")
    await api.settle()
    assert len(await api.items("/runs", workflow="invoice-follow-up-customer")) == 1


async def _with_any_date(api):
    draft = (await api.get("/workflows/invoice-follow-up"))["draft"]
    draft["steps"][0]["actions"][0]["config"]["date_mode"] = "any"
    return draft


async def test_welcome_series(api):
    await install(api, "welcome-series")
    await api.add_people(1)
    await api.event("signed_up", "p0")
    await api.advance(days=2)
    assert await subjects(api, "p0") == ["Te damos la bienvenida", "Un consejo para empezar"]


async def test_abandoned_cart(api):
    await install(api, "abandoned-cart")
    await api.add_people(2)
    for who in ("p0", "p1", "p1"):
        await api.event("cart_updated", who)
    await api.advance(hours=1)
    await api.event("order_completed", "p0")
    await api.advance(hours=4)
    assert [await subjects(api, who) for who in ("p0", "p1")] == [[], ["Tu carrito te espera"]]


async def test_win_back(api):
    await install(api, "win-back")
    await api.add_people(2)
    for who in ("p0", "p1"):
        await api.post(f"/subscribers/{who}/devices", {"token": f"of-{who}", "platform": "ios"})
    await api.start(key="win-back")
    await api.advance(days=1)
    await api.event("app_opened", "p0")
    await api.advance(days=3)
    assert await subjects(api, "p0") == ["Te echamos de menos"]
    assert await subjects(api, "p1") == ["Te echamos de menos", "Mira lo que hay de nuevo"]


async def test_the_fourteen_presets_run_once_their_blanks_are_filled(api, whatsapp, zauru):
    presets = {one["id"]: one for one in await api.items("/workflows/action-presets")}
    used = set()

    def card(id, **blanks):
        used.add(id)
        return act(presets[id]["action_type"], **presets[id]["config"] | blanks)

    carlos, diana = await add_members(api, "Carlos", "Diana")
    whatsapp.templates = [template("aviso", "Aviso")]
    await zauru.connect(api, [])
    matches = [{"conditions": [where("reply.text", "eq", "1042")], "goto_step_id": "crm"}]
    none = [where("zauru.invoices.count", "eq", 0)]
    document = workflow(
        step(
            "talk",
            card("send_welcome"),
            card("send_buttons", body="¿Seguimos?", buttons=[{"id": "si", "title": "Sí"}]),
            card("send_message", body="¿Pedido?"),
            card("wait_for_reply"),
            card("evaluate_reply", matches=matches, default_step_id="end"),
        ),
        step(
            "crm",
            card("assign_seller", employee_id=diana),
            card("share_among_team", employee_ids=[carlos, diana]),
            card("notify_seller"),
            card("notify_team", recipient_employee_ids=[carlos, diana], title="Aviso"),
            card("find_invoices"),
            card("condition", conditions=none, on_true_step="later", on_false_step="end"),
        ),
        step("later", card("delay"), card("send_template", template_name="aviso")),
        step("end", card("end")),
        trigger=ON_MESSAGE,
    )
    assert len(used) == 14
    await api.publish(document)
    await whatsapp.say("Hola")
    await whatsapp.tap("si")
    await whatsapp.say("1042")
    await api.advance(hours=2)
    assert whatsapp.texts == [
        "Hola Ana, gracias por escribirnos.",
        "¿Seguimos?",
        "¿Pedido?",
        "aviso",
    ]
    [run] = await api.items("/runs")
    assert (run["status"], run["context"]["crm"]["assignment_status"]) == ("completed", "kept")
    assert run["context"]["comms"]["notification_recipient_count"] == 2
    notices = await api.items("/notices", member="diana@example.com")
    assert [one["title"] for one in notices] == ["Aviso", "Nuevo lead"]
