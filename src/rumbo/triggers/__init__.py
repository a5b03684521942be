"""One file per trigger."""

from rumbo.discovery import import_folder

import_folder(__name__)
