"""The page behind a task's email. Only a POST decides: mail scanners fetch every link."""

from pathlib import Path

from fastapi import Request, Response

from rumbo.db.runtime import Tx
from rumbo.engine.members import Member
from rumbo.engine.tasks import MAX_COMMENT
from rumbo.errors import Conflict, Forbidden, Invalid, NotFound
from rumbo.members.members import member_by_id
from rumbo.tasks.asking import LINK_PURPOSE, options_for
from rumbo.tasks.deciding import Decider, can_be_undone, decide, undo
from rumbo.tasks.tasks import find_task
from rumbo.tasks.wording import changes_for, label_for, words_for, words_in
from rumbo.web.bodies import read_form
from rumbo.web.links import Expired, open_link
from rumbo.web.pages import PublicPage
from rumbo.web.routing import api_router

router = api_router("Tasks", prefix="")

_PAGE = PublicPage(Path(__file__).with_name("decide.html"))


@router.api_route("/decide/{token}", methods=["GET", "HEAD", "POST"], include_in_schema=False)
async def decision_page(request: Request, token: str) -> Response:
    form = read_form(await request.body())
    try:
        tx, (task_id, member_id) = await open_link(request, LINK_PURPOSE, token)
        task, member = await find_task(tx, task_id), await member_by_id(tx, member_id)
    except (NotFound, Expired) as refusal:
        words = words_in(request.headers.get("accept-language"))
        return _PAGE.render(refusal.status, words=words, error=words["bad_link"])
    assert member is not None
    words, decider = words_for(member), Decider.of(member)
    if not (decider.may_decide(task) or (member.active and task.decided_by == member.email)):
        return _PAGE.render(403, words=words, error=words["not_yours"])

    chosen = form.get("outcome") or request.query_params.get("option")
    status, error = 200, None
    if request.method == "POST":
        status, error = await _act(tx, task.id, member, chosen, form)
        task = await find_task(tx, task_id)
    option = task.option(task.outcome)
    return _PAGE.render(
        status,
        words=words,
        error=error and words[error],
        project=tx.project.name,
        member=member.name,
        task={"title": task.title, "description": task.description, "comment": task.comment}
        | {"decided_by_name": task.decided_by_name},
        changes=changes_for(member, task),
        status=task.status,
        options=options_for(task, member),
        chosen=chosen,
        comment=form.get("comment", ""),
        outcome=option and label_for(member, option["label"]),
        can_undo=can_be_undone(tx, task) and decider.may_undo(task),
    )


async def _act(
    tx: Tx, task_id: int, member: Member, outcome: str | None, form: dict[str, str]
) -> tuple[int, str | None]:
    """The status to answer with and, if it was refused, the name of the words that say why."""
    tx.actor, decider = member.actor, Decider.of(member)
    try:
        if "undo" in form:
            await undo(tx, task_id, decider)
        else:
            await decide(tx, task_id, decider, outcome or "", form.get("comment", "")[:MAX_COMMENT])
    except Invalid as refusal:
        return refusal.status, "needs_comment" if refusal.faults[0].path == "comment" else "choose"
    except Forbidden as refusal:
        return refusal.status, "not_yours"
    except Conflict as refusal:
        return refusal.status, "too_late"
    return 200, None
