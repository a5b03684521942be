"""How a project gets its first owner."""

from rumbo.db.runtime import Tx
from rumbo.members.sessions import Account


async def add_owner(tx: Tx, account: Account, name: str, locale: str | None = None) -> int:
    member_id: int = await tx.fetchval(
        """
        INSERT INTO members AS m (email, password_hash, name, locale, roles)
        VALUES ($1, $2, $3, $4, '{owner}')
        ON CONFLICT (email, project_id) DO UPDATE
        SET password_hash = $2, name = $3, locale = $4, active = true,
            roles = '{owner}' || array_remove(m.roles, 'owner')
        RETURNING id
        """,
        *(account.email, account.password_hash, name, locale),
    )
    return member_id
