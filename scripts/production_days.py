"""A pre-push hook: nothing goes to production just before, or during, the weekend."""

import os
import sys
from datetime import datetime


def objection(branch: str, now: datetime) -> str | None:
    if branch == "refs/heads/production" and now.weekday() > 3:
        return f"It is {now:%A}. Push to production from Monday to Thursday."
    return None


if __name__ == "__main__":
    sys.exit(objection(os.environ.get("PRE_COMMIT_REMOTE_BRANCH", ""), datetime.now().astimezone()))
