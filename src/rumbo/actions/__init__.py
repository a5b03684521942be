"""One file per action. All are pure: they return an outcome and list their effects."""

from rumbo.discovery import import_folder

import_folder(__name__)
