from fastapi.responses import StreamingResponse

from rumbo.audience.audiences import open_audience
from rumbo.engine.audience import Audience
from rumbo.engine.model import Key, Name
from rumbo.errors import Invalid
from rumbo.identity.routes import Exporting
from rumbo.imports.exporting import export_csv
from rumbo.web.routing import api_router

router = api_router("Subscribers")


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


@router.get("/exports/subscribers.csv", response_class=CsvResponse)
async def export_subscribers(
    tx: Exporting, tag: Name | None = None, segment: Key | None = None
) -> CsvResponse:
    """Everyone, or those of a tag or a segment."""
    if tag and segment:
        raise Invalid.at("tag", "Give a tag or a segment, not both.")
    whom = {"tag": tag} if tag else {"segment": segment} if segment else {"all": True}
    cursor, _ = await open_audience(tx, Audience.model_validate(whom))
    headers = {"Content-Disposition": 'attachment; filename="subscribers.csv"'}
    return CsvResponse(export_csv(tx.runtime, tx.project.id, cursor), headers=headers)
