"""Writes the SDKs' generated files from the API. With `check`, fails if they are out of date."""

import json
import keyword
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from console import npm
from rumbo.app import create_app

Schema = dict[str, Any]

HEAD = "Written by scripts/sdks.py from the API's description."
PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


def description_for_keys() -> Schema:
    """The calls that an API key can make, with short names for their schemas."""
    text = json.dumps(create_app(None).openapi())
    description = json.loads(text)
    for name in description["components"]["schemas"]:
        short = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))
        text = text.replace(f'/{name}"', f'/{short}"').replace(f'"{name}": {{', f'"{short}": {{')
    description = json.loads(text)
    description["paths"] = {
        path: kept
        for path, operations in description["paths"].items()
        if path.startswith("/api/")
        and (kept := {m: one for m, one in operations.items() if not one.get("x-open-to-all")})
    }
    return description


def type_of(schema: Schema) -> str:
    if "$ref" in schema:
        return f"types.{schema['$ref'].rpartition('/')[2]}"
    if "anyOf" in schema:
        return " | ".join(map(type_of, schema["anyOf"]))
    if "enum" in schema:
        return f"Literal{schema['enum']}"
    if schema.get("type") == "array":
        return f"list[{type_of(schema['items'])}]"
    return (
        "dict[str, Any]" if schema.get("type") == "object" else PLAIN.get(schema.get("type"), "Any")
    )


def method_of(verb: str, path: str, operation: Schema, schemas: Schema) -> Iterator[str]:
    body = operation.get("requestBody", {})
    answer = next(iter(operation["responses"].values())).get("content", {})
    form = body.get("content", {}).get("multipart/form-data", {}).get("schema")
    if body and not form and "application/json" not in body["content"]:
        return
    status = next(iter(operation["responses"]))
    is_download = verb == "get" and status == "200" and "application/json" not in answer
    answer = answer.get("application/json", {}).get("schema", {"type": "null"})
    given = operation.get("parameters", [])
    query = {p["name"]: p for p in given if p["in"] == "query" and p["name"] != "cursor"}
    names = {name: f"{name}_" if keyword.iskeyword(name) else name for name in query}
    arguments = [f"{p['name']}: {type_of(p['schema'])}" for p in given if p["in"] == "path"]
    if form:
        arguments.append("file: str | Path")
    elif body:
        kind = type_of(body["content"]["application/json"]["schema"])
        arguments.append(f"body: {kind}" if body.get("required") else f"body: {kind} = None")
    options = [
        f"{names[name]}: {type_of(p['schema']).removesuffix(' | None')}"
        + ("" if p["required"] else " | None = None")
        for name, p in query.items()
    ]
    parts = [name for name in form["properties"] if name != "file"] if form else []
    options += [f"{name}: Any = None" for name in parts]
    once = ["idempotency_key: str | None = None"] if verb == "post" else []
    arguments += ["*", *options, *once] if options or once else []
    address = re.sub(r"\{(\w+)\}", r"{segment(\1)}", path)
    address = f'f"{address}"' if "{" in path else f'"{path}"'
    values = "{" + ", ".join(f'"{name}": {names[name]}' for name in query) + "}"

    fields = schemas.get(type_of(answer).removeprefix("types."), {}).get("properties", {})
    if verb == "get" and "next" in fields:
        result = f"Iterator[{type_of(fields['items']['items'])}]"
        call = f"self.pages({address}, {values})"
    else:
        result = "bytes" if is_download else type_of(answer)
        passed = [f'"{verb.upper()}"', address, *(["body"] if body and not form else [])]
        if form:
            passed.append("upload=(file, {" + ", ".join(f'"{n}": {n}' for n in parts) + "})")
        passed += ["raw=True"] if is_download else []
        passed += [f"query={values}"] if query else []
        passed += ["idempotency_key=idempotency_key"] if once else []
        call = f"self.request({', '.join(passed)})"
    yield f"    def {operation['operationId']}({', '.join(['self', *arguments])}) -> {result}:"
    if text := operation.get("description"):
        yield f"        {json.dumps(' '.join(text.split()), ensure_ascii=False)}"
    yield f"        return {call}\n"


def python_calls(description: Schema) -> str:
    lines = [
        f'"""{HEAD}"""\n\n# ruff: noqa: E501\n# mypy: disable-error-code="no-any-return"',
        "from collections.abc import Iterator\nfrom pathlib import Path",
        "from typing import Any, Literal\n",
        "from rumbo_client import generated_types as types",
        "from rumbo_client.transport import Transport, segment\n\n",
        'class Rumbo(Transport):\n    """A method per call. Lists go through all pages."""\n',
    ]
    for path, operations in description["paths"].items():
        for verb, operation in operations.items():
            lines += method_of(verb, path, operation, description["components"]["schemas"])
    return "\n".join(lines)


def run(module: str, *arguments: object, text: str | None = None) -> str:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def generate(folder: Path) -> dict[Path, str]:
    description, source = description_for_keys(), folder / "openapi.json"
    source.write_text(json.dumps(description))
    types = run(
        *("datamodel_code_generator", "--input", source, "--input-file-type", "openapi"),
        *("--output-model-type", "typing.TypedDict", "--target-python-version", "3.11"),
        *("--custom-file-header", f'"""{HEAD}"""\n\n# ruff: noqa', "--formatters", "ruff-format"),
        "--no-use-closed-typed-dict",
    )
    typescript = folder / "generated.ts"
    options = ("--default-non-nullable=false", "-o", str(typescript))
    if npm("exec", "--silent", "--", "openapi-typescript", str(source), *options):
        sys.exit("The TypeScript types could not be written.")
    python = {"generated_types.py": types, "generated_calls.py": python_calls(description)}
    return {
        Path("sdk/typescript/src/generated.ts"): typescript.read_text(),
        **{
            Path("sdk/python/rumbo_client", name): run("ruff", "format", "-", text=text)
            for name, text in python.items()
        },
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        files = generate(Path(scratch))
    for file, text in files.items():
        if sys.argv[1:] != ["check"]:
            file.write_text(text)
        elif file.read_text() != text:
            sys.exit(f"{file} is out of date. Run: make generated")
