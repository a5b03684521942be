"""Prints the API's description, from which the console's client takes its types."""

import json

from rumbo.app import create_app

print(json.dumps(create_app(None).openapi()))
