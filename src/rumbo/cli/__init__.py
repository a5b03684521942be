"""The `rumbo` command. Each module here adds commands, and imports the heavy parts inside them."""

import sys

from rumbo.cli.root import app
from rumbo.discovery import import_folder


def main() -> None:
    import_folder(__name__)
    try:
        app()
    except Exception as error:
        from rumbo.errors import Refusal, SetupError

        if not isinstance(error, Refusal | SetupError):
            raise
        sys.exit(f"rumbo: {error}")
