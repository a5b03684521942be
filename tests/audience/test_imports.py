import csv
import io
import json
from contextlib import ExitStack
from datetime import date

import openpyxl
import pytest

from rumbo.imports import importing, uploads
from rumbo.imports.files import open_table
from tests.support.documents import email, tag, where, workflow

CLEAN = "id,email,name,phone,plan\n1,jose@example.com,José Muñoz,5555 0142,pro\n007,,Eva,,\n"
JOSE = {"email": "jose@example.com", "name": "José Muñoz", "phone": "+50255550142"}
EXPECTED = {"1": JOSE | {"attributes": {"plan": "pro"}}, "007": {"name": "Eva"}}


async def upload(api, content, expect=202, headers=None, **fields):
    content = content.encode() if isinstance(content, str) else content
    answer = await api.http.post(
        "/api/imports", files={"file": ("people", content)}, data=fields, headers=headers
    )
    assert answer.status_code == expect, answer.text
    return answer.json()


async def run(api, content, **fields):
    job = await upload(api, content, **fields)
    await api.settle()
    job = await api.get(f"/imports/{job['id']}")
    assert job["status"] == "completed"
    assert job["total"] == job["created"] + job["updated"] + job["refused"]
    return job


async def people(api):
    shown = ("email", "name", "phone", "tags", "attributes")
    return {
        one["external_id"]: {name: one[name] for name in shown if one[name]}
        for one in await api.items("/subscribers")
    }


async def opted_out(api):
    rows = await api.sql(
        "SELECT DISTINCT external_id FROM opt_outs JOIN subscribers s ON s.id = subscriber_id"
    )
    return {name for (name,) in rows}


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


SPANISH = CLEAN.replace("id,email,name,phone", "ID de cliente,Correo electrónico,NOMBRE,Teléfono")
SAVED_AS = {
    "clean": CLEAN,
    "semicolons in Windows-1252": SPANISH.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "tabs in UTF-16": SPANISH.replace(",", "\t").encode("utf-16"),
    "a BOM and old Mac line ends": CLEAN.replace("\n", "\r").encode("utf-8-sig"),
    "titles and blank rows": "Clientes, enero\n\nEmail\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded and in capitals": CLEAN.replace("plan", "PLAN").replace(",", " , "),
    "pasted twice": CLEAN + CLEAN,
    "marked as text": CLEAN.replace("007", '="007"').replace("5555 0142", "'+502 5555-0142"),
    "late accents": ("\n" * 300_000 + CLEAN).encode("cp1252"),
    "a workbook": workbook(
        Notes=[["Made in January"]],
        People=[
            ["Clientes"],
            [],
            [None, "id", "email", "name", "phone", "plan"],
            [None, 1, "jose@example.com", "José Muñoz", 55550142, "pro"],
            [None, "007", None, "Eva"],
        ],
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
async def test_a_file_as_people_save_it_reads_as_the_clean_one(api, form):
    assert (await run(api, SAVED_AS[form]))["errors"] == []
    assert await people(api) == EXPECTED


async def test_damaged_rows_are_refused_by_their_own_numbers(api):
    rows = [
        "Customers",
        "id,email,phone,name,subscribed",
        'a,a@example.com,,"Two\nlines",yes',
        "",
        "b,not an address,,,",
        "c,,5.02556E+10,,",
        "1.23457E+15,,,,",
        "d,,555,,",
        "e,,,JosÃ©,",
        "f,,,#N/A,",
        "g,,,Ruiz,Marta,yes",
        "h,,,,maybe",
        ",,,Nobody,",
        'i,,,"Ana" Ruiz,',
        "NULL,j@example.com,N/A,,",
    ]
    job = await run(api, "\n".join(rows))
    assert [error["row"] for error in job["errors"]] == list(range(5, 15))
    assert job["errors"][1]["message"].startswith("phone: A spreadsheet has rounded it")
    assert await api.items(f"/imports/{job['id']}/errors") == job["errors"]
    assert set(await people(api)) == {"a", "j@example.com"}


@pytest.mark.parametrize("name", ["José", "Ángel", "O’Neil €5", "MUÑOZ", "João Conceição"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_one_accent_is_enough_to_tell_the_encoding(name, encoding):
    table = open_table(io.BytesIO(f"id,name\n1,{name}".encode(encoding)), ExitStack(), None, None)
    assert list(table.records) == [(2, ["1", name])]


@pytest.mark.parametrize(
    ("name", "encoding"), [("José Muñoz", "cp850"), ("José", "mac-roman"), ("Мария", "cp1251")]
)
async def test_another_encoding_is_refused_until_it_is_named(api, name, encoding):
    content = f"id,name\n1,{name}\n".encode(encoding)
    assert "damaged characters" in (await run(api, content))["errors"][0]["message"]
    await run(api, content, encoding=encoding)
    assert await people(api) == {"1": {"name": name}}


async def test_totals_and_notes_below_the_table_are_not_people(api):
    job = await run(api, "id,name,spent\n1,Ana,5\nA 2,,7\nTotal,,12\nExported on Monday\n---,,")
    assert [error["row"] for error in job["errors"]] == [4, 5, 6]
    assert set(await people(api)) == {"1", "A 2"}


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (["01/02/2024", "25/12/2023"], ["2024-02-01", "2023-12-25"]),
        (["2/1/2024", "12/25/2023 1:05 PM"], ["2024-02-01", "2023-12-25T13:05:00"]),
        (["2024/02/01", "N/A"], ["2024-02-01", "N/A"]),
        (["1 de febrero de 2024", "Dec 25, 2023"], ["2024-02-01", "2023-12-25"]),
        (["1.234,5", "-0,25", "1.000"], ["1234.5", "-0.25", "1000"]),
        (["1,234.50", "1,000"], ["1234.50", "1000"]),
        (["TRUE", "Falso"], [True, False]),
        (["007", "1.5"], ["007", "1.5"]),
        (["True", "Ruiz"], ["True", "Ruiz"]),
        (["502 555 014", "1,2,3"], ["502 555 014", "1,2,3"]),
    ],
)
async def test_a_column_is_read_in_the_one_format_that_fits_it(api, typed, stored):
    job = await run(api, "id;x\n" + "\n".join(f"{n};{text}" for n, text in enumerate(typed)))
    assert job["warnings"] == []
    assert [one["attributes"]["x"] for one in (await people(api)).values()] == stored


@pytest.mark.parametrize(
    ("typed", "cause", "chosen", "stored"),
    [
        ("01/02/2024", "day first or month first", "month_first", "2024-01-02"),
        ("1,234", "decimal comma or a decimal point", "decimal_comma", "1.234"),
        ("12.345.678", "numbers stay text", "decimal_comma", "12345678"),
    ],
)
async def test_an_ambiguous_column_is_named_and_never_guessed(api, typed, cause, chosen, stored):
    content = f"id;x\n1;{typed}"
    assert cause in (await run(api, content))["warnings"][0]
    assert (await people(api))["1"]["attributes"] == {"x": typed}
    assert (await run(api, content, formats=json.dumps({"x": chosen})))["warnings"] == []
    assert (await people(api))["1"]["attributes"] == {"x": stored}


async def test_an_attribute_that_a_spreadsheet_has_rounded_is_named(api):
    [warning] = (await run(api, "id,card\n1,4.11111E+15"))["warnings"]
    assert warning.startswith("card: ") and "lost their digits" in warning


async def test_a_failed_imports_rows_are_dropped_after_a_day(api):
    failed, running = [await upload(api, "id\n1") for _ in range(2)]
    await upload(api, "id\n1", preview="true")
    await api.sql("UPDATE import_batches SET uploaded_at = now() - interval '2 days'")
    await api.sql(
        "UPDATE chores SET status = 'failed', error = 'No room.'"
        " WHERE id = (SELECT chore_id FROM imports WHERE id = $1)",
        int(failed["id"]),
    )
    await importing._forget_abandoned_rows(api.runtime)
    assert [str(id) for (id,) in await api.sql("SELECT import_id FROM import_batches")] == [
        running["id"]
    ]
    assert [one["error"] for one in await api.items("/imports")] == [None, "No room."]


async def test_a_late_value_in_another_format_is_refused(api, monkeypatch):
    monkeypatch.setattr(uploads, "_BATCH_ROWS", 1)
    job = await run(api, "id,joined\n1,25/12/2023\n2,12/25/2023\n3,soon")
    [error] = job["errors"]
    assert error == {"row": 3, "message": "joined: It is not in the format of its column."}


async def test_a_stored_number_stays_a_number(api):
    await api.put("/subscribers/1", {"attributes": {"points": 5, "zip": "5"}})
    await run(api, "id,points,zip\n1,6,6")
    assert (await people(api))["1"]["attributes"] == {"points": 6, "zip": "6"}


@pytest.mark.parametrize(
    ("heading", "value"),
    [
        ("Fecha de baja", "01/02/2024"),
        ("Do Not Email", "TRUE"),
        ("HasOptedOutOfEmail", "1"),
        ("Email Marketing Consent", "NEVER_SUBSCRIBED"),
    ],
)
async def test_opt_outs_as_other_products_export_them(api, heading, value):
    await run(api, f"id,{heading}\nout,{value}\nin,")
    assert await opted_out(api) == {"out"}


async def test_a_workbooks_values_and_row_numbers(api):
    rows = [[], [], ["id", "joined", "vip"], [1, date(2024, 2, 1), True], [10**17], ["x", "#REF!"]]
    job = await run(api, workbook(People=rows))
    assert [error["row"] for error in job["errors"]] == [5, 6]
    assert await people(api) == {"1": {"attributes": {"joined": "2024-02-01", "vip": True}}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("ana@example.com,Ana\nben@example.com,Ben", "header seems to be missing"),
        ("Email,Correo\na@example.com,b@example.com", "'Email' and 'Correo'"),
        ("Socio,Ciudad\n1,Lima", "No column is an external id"),
        ('id,name\n1,"Ana\n2,Ben\n3,Eva', "Row 2 opens a quote"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (workbook(A=[["id"], [1]], B=[["id"], [2]]), "which sheet to import: A, B"),
    ],
    ids=range(8),
)
async def test_an_ambiguous_file_is_refused_with_the_cause(api, content, cause):
    assert cause in (await upload(api, content, expect=422))["detail"]
    assert await api.items("/imports") == []


@pytest.mark.parametrize("batch_rows", [1, 100])
async def test_rows_match_on_id_then_email_then_phone(api, monkeypatch, batch_rows):
    monkeypatch.setattr(uploads, "_BATCH_ROWS", batch_rows)
    await api.put("/subscribers/a", {"email": "a@example.com", "tags": ["old"], "name": "A"})
    await api.put("/subscribers/b", {"phone": "+50255550142"})
    for twin in ("t1", "t2"):
        await api.put(f"/subscribers/{twin}", {"email": "twins@example.com"})
    await run(api, "email\nlead@example.com")
    rows = [
        "id,email,phone,tags",
        ",A@EXAMPLE.com,,new; vip",
        ",b@example.com,55550142,",
        ",housemate@example.com,55550142,",
        ",Housemate@example.com,,again",
        ",twins@example.com,,",
        "c,lead@example.com,,",
        "d,a@example.com,,",
    ]
    job = await run(api, "\n".join(rows))
    assert (job["created"], job["updated"], [one["row"] for one in job["errors"]]) == (2, 4, [6])
    found = await people(api)
    assert set(found) == {"a", "b", "c", "d", "t1", "t2", "housemate@example.com"}
    assert found["a"] == {"email": "a@example.com", "name": "A", "tags": ["new", "old", "vip"]}
    assert found["b"]["email"] == "b@example.com"
    assert found["housemate@example.com"]["tags"] == ["again"]


async def test_an_import_brings_opt_outs_and_never_resubscribes(api):
    await api.put("/subscribers/known", {})
    rows = "id,email,phone,Dado de baja,Status\nmarta,marta@example.com,,Sí,\nben,,,no,\n"
    await run(api, rows + "eva,,,,Unsubscribed\nknown,,123,x,")
    assert await opted_out(api) == {"marta", "eva", "known"}
    await run(api, "email,name,subscribed\nMarta@Example.com,Marta Ruiz,yes")
    assert (await people(api))["marta"] == {"email": "marta@example.com", "name": "Marta Ruiz"}
    assert await opted_out(api) == {"marta", "eva", "known"}


async def test_an_erased_persons_opt_out_outlives_them_as_a_hash(api):
    await run(api, "id,email\nmarta,marta@example.com", unsubscribe="true")
    await api.delete("/subscribers/marta")
    assert "marta" not in str(await api.sql("SELECT * FROM erased_opt_outs"))
    await run(api, "id,email\nm2,MARTA@example.com\nben,ben@example.com")
    await api.publish(workflow(email()))
    await api.start()
    await api.settle()
    assert [one["subscriber"] for one in await api.items("/deliveries", status="skipped")] == ["m2"]


async def test_an_import_starts_journeys_only_if_asked(api):
    fair = {"name": "Fair", "conditions": [where("subscriber.tags", "contains", "fair")]}
    await api.put("/segments/fair", fair)
    await api.publish(workflow(tag("met"), trigger={"type": "segment.entered", "segment": "fair"}))
    await run(api, "id\nquiet", tags="fair")
    await run(api, "id\nloud", tags="fair", start_workflows="true")
    assert (await api.get("/segments/fair"))["count"] == 2
    assert [one["subscriber"] for one in await api.items("/runs")] == ["loud"]


async def test_a_preview_is_corrected_and_then_started(api):
    content = "Socio,Apellido,Nombre,Móvil,Alta,Notas\n7,Ruiz,Ana,612 345 678,01/02/2024,secret"
    draft = await upload(api, content, preview="true", mapping=json.dumps({"Notas": None}))
    assert (draft["status"], draft["preview"]["rows"][0]["problem"][:6]) == ("draft", "Móvil:")
    assert "Alta: Its dates" in draft["warnings"][0]
    await api.settle()
    assert await people(api) == {}

    path = f"/imports/{draft['id']}"
    await api.put(path, {"mapping": {"Socio": "id"}}, expect=422)
    assert (await api.put(path, {"country": "es"}))["preview"]["rows"][0]["problem"] is None
    await api.post(f"{path}/start", {"mapping": {"Socio": "external_id"}})
    await api.post(f"{path}/start", expect=409)
    await api.settle()
    ana = {"name": "Ana Ruiz", "phone": "+34612345678", "attributes": {"alta": "01/02/2024"}}
    assert await people(api) == {"7": ana}
    assert await api.sql("SELECT FROM import_batches") == []


async def test_a_large_upload_is_taken_once_and_can_be_cancelled(api, monkeypatch):
    content = "id,notes\n" + f"1,{'x' * 50_000}\n" * 250
    key = {"Idempotency-Key": "k"}
    first = await upload(api, content, headers=key)
    assert (await upload(api, content, headers=key))["id"] == first["id"]
    await upload(api, "id\n1", headers=key, expect=409)
    assert (await api.post(f"/imports/{first['id']}/cancel"))["status"] == "failed"
    await api.settle()
    assert await people(api) == {}
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 1_000)
    await upload(api, content[:2_000], expect=413)


async def test_an_export_stays_text_and_imports_back(api, new_project):
    attributes = {"Note": "@SUM(A1)", "zip": "01234", "debt": -5, "quoted": "'=1", "=x": 'a,"b"\nc'}
    profile = {
        "name": "=1+1",
        "phone": "+50255550142",
        "tags": ["a", "b"],
        "attributes": attributes,
    }
    await api.put("/subscribers/007", profile)
    await run(api, 'id,name,unsubscribed\nben,Ñu,"sms, email:news"')
    exported = (await api.http.get("/api/exports/subscribers.csv")).content
    [first, second] = csv.DictReader(io.StringIO(exported.decode("utf-8-sig"), newline=""))
    assert (first["external_id"], first["name"], first["attributes.debt"]) == (
        "'007",
        "'=1+1",
        "-5",
    )
    assert (first["attributes.Note"], second["unsubscribed"]) == ("'@SUM(A1)", "email:news, sms")

    before = await people(api)
    await run(api, exported)
    assert await people(api) == before
    other = await new_project()
    await run(other, exported)
    assert (await other.http.get("/api/exports/subscribers.csv")).content == exported.replace(
        b'"-5"', b'"\'-5"'
    )
    tagged = await api.http.get("/api/exports/subscribers.csv", params={"tag": "a"})
    assert "ben" not in tagged.text and "007" in tagged.text
