"""The page behind an email's unsubscribe link. Scanners fetch links, so only a POST counts."""

from pathlib import Path

from fastapi import Request, Response

from rumbo.consent.addresses import set_address_consent
from rumbo.consent.preferences import Preferences, box_name, load_preferences, save_preferences
from rumbo.consent.unsubscribe_links import PURPOSE
from rumbo.consent.wording import WORDING, language_of
from rumbo.db.runtime import Tx
from rumbo.engine.project import Actor
from rumbo.errors import NotFound
from rumbo.web.links import open_link
from rumbo.web.pages import PublicPage
from rumbo.web.routing import api_router

router = api_router("Consent", prefix="")

_PAGE = PublicPage(Path(__file__).with_name("preferences.html"))


@router.api_route("/u/{token}", methods=["GET", "HEAD", "POST"], include_in_schema=False)
async def preference_page(request: Request, token: str) -> Response:
    await request.body()
    form = await request.form(max_files=1, max_fields=10_000)
    browser = [
        one.partition(";")[0] for one in request.headers.get("accept-language", "").split(",")
    ]
    chosen = request.query_params.get("lang")
    try:
        tx, (address, topic, delivery_id) = await open_link(request, PURPOSE, token)
    except NotFound:
        return _page(language_of(chosen, *browser), 404, invalid=True)
    preferences = await load_preferences(tx, address, topic)
    choice = form.get("choice")
    if request.method == "POST":
        tx.actor = Actor("system", None, "subscriber")
        if choice == "save":
            shown, ticked = (set(map(str, form.getlist(name))) for name in ("shown", "ticked"))
            await save_preferences(tx, preferences, shown, ticked)
        elif choice == "resubscribe":
            for scope in {None, topic}:
                await set_address_consent(tx, "email", address, scope, True, "preference_page")
        else:
            source = "preference_page" if choice else "one_click"
            await set_address_consent(tx, "email", address, topic, False, source)
        was_getting, preferences = (
            preferences.gets(topic),
            await load_preferences(tx, address, topic),
        )
        if was_getting and not preferences.gets(topic):
            await tx.execute(
                "UPDATE deliveries SET unsubscribed_at = $2"
                " WHERE project_id = current_project() AND id = $1",
                *(delivery_id, tx.now),
            )
    language = language_of(chosen, preferences.locale, *browser, tx.project.settings.language)
    saved = request.method == "POST" and choice == "save"
    return _page(language, 200, saved=saved, **_describe(tx, preferences, topic, language))


def _describe(
    tx: Tx, preferences: Preferences, topic: str | None, language: str
) -> dict[str, object]:
    words, subscribed = WORDING[language], preferences.gets(topic)
    # An address that no subscriber has is on or off as a whole.
    narrow = topic and preferences.holders and ("email", None) not in preferences.opt_outs
    scope = words[f"{'scope' if subscribed else 'stopped'}_{'topic' if narrow else 'all'}"].format(
        project=tx.project.name,
        address=preferences.address,
        topic=topic and preferences.topics[topic].name,
    )
    lines = [
        (None, words["everything"], words["everything_note"] if preferences.topics else None),
        *((one.key, one.name, one.description) for one in preferences.topics.values()),
    ]
    rows = [
        {
            "name": name,
            "description": description,
            "boxes": [
                {
                    "name": box_name(channel, key),
                    "label": f"{name}: {words[channel]}",
                    "ticked": (channel, key) not in preferences.opt_outs,
                }
                for channel in preferences.channels
            ],
        }
        for key, name, description in lines
    ]
    return {
        "project": tx.project.name,
        "subscribed": subscribed,
        "scope": scope,
        "channels": [words[channel] for channel in preferences.channels],
        "rows": rows if preferences.holders else None,
    }


def _page(language: str, status: int, **values: object) -> Response:
    other = "es" if language == "en" else "en"
    return _PAGE.render(status, words=WORDING[language], language=language, other=other, **values)
