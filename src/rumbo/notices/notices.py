"""Storing notices, and telling every server whose bell has changed."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from rumbo.db.runtime import Tx

CHANNEL = "rumbo_notices"


class Notice(NamedTuple):
    member_id: int
    event_type: str
    title: str
    message: str = ""
    link: str | None = None
    """A path in the console."""
    subject: str | None = None
    """What it is about, by which it can be lapsed."""
    subscriber_id: int | None = None
    """Whom it speaks of, so that it is erased with them."""


async def post_notices(tx: Tx, notices: Sequence[Notice]) -> list[int]:
    rows = await tx.write(
        """
        INSERT INTO notices
            (member_id, event_type, title, message, link, subject, subscriber_id, created_at)
        SELECT *, $8 FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[],
                                 $6::text[], $7::bigint[])
        RETURNING id
        """,
        notices,
        tx.now,
    )
    await ring(tx, (notice.member_id for notice in notices))
    return [id for (id,) in rows]


async def lapse_notices(tx: Tx, subjects: Collection[str]) -> None:
    """Takes what no longer needs attention out of everyone's bell."""
    if subjects:
        rows = await tx.fetch(
            "DELETE FROM notices WHERE project_id = current_project() AND subject = ANY($1)"
            " RETURNING member_id",
            list(subjects),
        )
        await ring(tx, (member_id for (member_id,) in rows))


async def ring(tx: Tx, member_ids: Iterable[int]) -> None:
    """PostgreSQL passes this on only if the transaction commits."""
    await tx.write(
        "SELECT pg_notify($2, member) FROM unnest($1::text[]) member",
        [(str(member_id),) for member_id in set(member_ids)],
        CHANNEL,
    )
