"""One file per outside service, and what they share."""

from rumbo.discovery import import_folder

import_folder(__name__)
