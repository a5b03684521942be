from tests.support.documents import act, delay, email, goto, step, workflow


async def move(api, **body):
    started = await api.post("/workflows/flow/moves", body)
    await api.settle()
    found = await api.get(f"/moves/{started['id']}")
    assert found["status"] == "completed"
    return found


def totals(found):
    return found["move"], found["stay"], found["wake"]


async def subjects(api, subscriber="p0"):
    return [message["subject"] for message in await api.messages(subscriber=subscriber)]


async def waiting_in(api, document, people=1):
    await api.add_people(people)
    await api.publish(document)
    execution = await api.start()
    await api.settle()
    return execution


async def test_a_preview_counts_and_a_move_keeps_the_time_already_waited(api):
    await api.add_people(3)
    await api.publish(workflow(email("Hi"), delay(7), email("Old")))
    execution = await api.start({"subscribers": ["p0"]})
    await api.advance(days=3)
    await api.start({"subscribers": ["p1", "p2"]})
    await api.settle()
    await api.publish(workflow(email("Inserted"), email("Hi"), delay(2), email("New")))

    assert totals(await move(api, preview=True)) == (3, 0, 1)
    assert {run["version"] for run in await api.items("/runs")} == {1}
    assert totals(await move(api)) == (3, 0, 1)
    assert (await subjects(api), await subjects(api, "p1")) == (["Hi", "New"], ["Hi"])
    await api.advance(days=2, minutes=1)
    assert await subjects(api, "p1") == ["Hi", "New"]
    runs = (await api.get(f"/executions/{execution}"))["runs"]
    assert {status: n for status, n in runs.items() if n} == {"completed": 1}
    assert totals(await move(api)) == (0, 0, 0)


async def test_runs_in_a_step_that_is_gone_stay_until_it_is_mapped(api):
    await waiting_in(api, workflow(step("old", email("Hi"), delay(7), email("Old"))), people=2)
    await api.publish(workflow(step("new", email("Hi, reworded"), delay(7), email("New"))))

    unmapped = await move(api)
    assert unmapped["steps"]["old"]["reasons"] == {"The new version has no step with this id.": 2}
    refusal = await api.post("/workflows/flow/moves", {"steps": {"old": "nwe"}}, expect=422)
    assert "has no step 'nwe'" in refusal["detail"]
    assert totals(await move(api, steps={"old": "new"})) == (2, 0, 0)
    await api.advance(days=8)
    assert await subjects(api) == ["Hi", "New"]


async def test_a_message_that_now_lies_ahead_is_not_sent_twice(api):
    await waiting_in(api, workflow(step("a", email("Hi"), goto("b")), step("b", delay(1))))
    await api.publish(
        workflow(step("a", email("Hi, edited"), delay(1), goto("c")), step("c", email("Bye")))
    )
    assert totals(await move(api, steps={"b": "a"})) == (1, 0, 0)
    await api.publish(
        workflow(step("a", delay(1), goto("c")), step("c", email("Hi"), email("Bye")))
    )
    await move(api)
    await api.advance(days=2)
    assert await subjects(api) == ["Hi", "Bye"]


async def test_a_run_sent_back_to_an_earlier_step_passes_over_what_it_has_had(api):
    await waiting_in(api, workflow(step("a", email("Hi"), goto("b")), step("b", delay(1))))
    await api.publish(workflow(step("a", email("Hi, edited"), email("Bye"))))
    assert totals(await move(api, steps={"b": "a"})) == (1, 0, 1)
    assert await subjects(api) == ["Hi", "Bye"]


async def test_a_loop_goes_on_repeating_its_message(api):
    await waiting_in(api, workflow(email("Weekly"), delay(7), goto("main")))
    await api.publish(workflow(email("Weekly, edited"), delay(7), goto("main")))
    await move(api)
    await api.advance(days=8)
    assert await subjects(api) == ["Weekly", "Weekly, edited"]


async def test_a_stuck_run_is_moved_to_the_version_that_mends_it(api):
    def tagging(text):
        return workflow(act("subscriber.update", attributes={"a": text}), email())

    execution = await waiting_in(api, tagging("{{ subscriber.attributes.missing }}"))
    await api.publish(tagging("mended"))
    assert totals(await move(api)) == (1, 0, 0)
    await api.post(f"/executions/{execution}/retry")
    await api.settle()
    assert await subjects(api) == ["Hello"]


async def test_a_second_move_still_spares_what_the_first_did(api):
    await waiting_in(api, workflow(step("a", email("Hi"), goto("b")), step("b", delay(1))))
    for last in ("Bye", "Bye, edited"):
        await api.publish(workflow(step("b", delay(1), email("Hi"), email(last))))
        assert totals(await move(api)) == (1, 0, 0)
    await api.advance(days=2)
    assert await subjects(api) == ["Hi", "Bye, edited"]


async def test_members_are_not_notified_twice_either(api):
    member = (await api.put("/members/lucia@example.com", {"roles": ["editor"]}))["id"]
    recipients = {"recipient_mode": "specific", "recipient_employee_ids": [member]}
    notify = act("notification.send_internal", title="A lead", **recipients)
    await waiting_in(api, workflow(step("a", notify, goto("b")), step("b", delay(1))))
    await api.publish(workflow(step("b", delay(1), notify, email("Bye"))))
    await move(api)
    await api.advance(days=2)
    assert (len(await api.sql("SELECT FROM notices")), await subjects(api)) == (1, ["Bye"])
