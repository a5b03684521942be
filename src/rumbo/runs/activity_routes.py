from rumbo.runs.execution_routes import Reading
from rumbo.web.paging import Answer, Page
from rumbo.web.routing import api_router

router = api_router("Executions")


class WorkflowActivity(Answer):
    workflow: str
    inside: int
    """Runs that have not ended, in all of its executions."""
    stuck: int
    """Those of them that are in `paused_error`."""


@router.get("/workflow-activity")
async def list_workflow_activity(tx: Reading) -> Page[WorkflowActivity]:
    """The workflows that have someone inside."""
    rows = await tx.fetch("""
        SELECT w.key AS workflow, sum(amount)::bigint AS inside,
               coalesce(sum(amount) FILTER (WHERE measure = 'paused_error'), 0)::bigint AS stuck
        FROM executions e
        JOIN workflows w ON w.id = e.workflow_id JOIN run_counts c ON c.execution_id = e.id
        WHERE e.project_id = current_project() AND e.retired_at IS NULL
          AND measure IN ('running', 'waiting', 'waiting_for_reply', 'paused_error')
        GROUP BY w.key HAVING sum(amount) > 0 ORDER BY w.key
    """)
    return Page(items=[WorkflowActivity(**row) for row in rows])
