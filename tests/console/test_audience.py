import json

from playwright.async_api import expect

from tests.support.documents import where


async def test_a_segment_is_built_with_a_live_count(api, console):
    await api.add_people(4)
    await api.put("/subscribers/p1", {"tags": ["vip"]})
    page = console.page
    await console.goto("/segments")
    await console.link("New segment").click()
    await page.get_by_role("textbox", name="Name").fill("Clientes VIP")
    await console.sees("4 of 4 subscribers")
    await console.button("Add a condition").click()
    await console.sees("Finish the conditions")
    await console.choose("Field", "Tags")
    await page.get_by_label("Value").first.fill("vip")
    await page.keyboard.press("Tab")
    await console.sees("1 of 4 subscribers")
    await expect(page.locator("button[aria-pressed][aria-label^=Compare]")).to_have_count(0)
    await console.button("Create").click()
    await expect(page.get_by_role("table", name="In this segment")).to_contain_text("Person 1")
    await console.review("segment")
    async with page.expect_download() as started:
        await console.button("Export CSV").click()
    exported = (await (await started.value).path()).read_text()
    assert "p1@" in exported and "p0@" not in exported
    saved = await api.get("/segments/clientes-vip")
    assert saved["conditions"] == [where("subscriber.tags", "contains", "vip")]

    await console.goto("/segments")
    await expect(page.get_by_role("row", name="Clientes VIP")).to_contain_text("1")
    await console.review("segments")


async def test_a_file_is_previewed_corrected_and_imported(api, console):
    content = "Socio;Correo;Nombre;Alta\n7;ana@example.com;Ana Muñoz;01/02/2024\n8;ben@;Ben;\n"
    file = {"name": "socios.csv", "mimeType": "text/csv", "buffer": content.encode("cp1252")}
    page = console.page
    await console.goto("/imports")
    await page.locator("input[type=file]").set_input_files(file)
    await console.review("imports")
    await console.button("Preview").click()
    await console.sees("Ana Muñoz · Ben")
    await console.choose("Import as: Socio", "External ID")
    await expect(page.get_by_label("Attribute's name: Socio")).to_have_count(0)
    await console.sees("day first or month first")
    await console.review("import-draft")
    await console.choose("Format: Alta", "Date: 31/12/2030")
    await expect(page.get_by_text("day first or month first")).to_have_count(0)
    await console.button("Start the import").click()
    await expect(console.button("Stop")).to_be_visible()
    await api.settle()
    await expect(page.get_by_role("table", name="Refused rows")).to_contain_text("3Correo:")
    await console.review("import-report")
    assert (await api.get("/subscribers/7"))["attributes"] == {"alta": "2024-02-01"}


async def test_a_person_is_exported_and_erased(api, console):
    await api.add_people(1)
    await api.put("/segments/all", {"name": "All of them", "conditions": []})
    await api.post("/subscribers/p0/devices", {"token": "cXk3v:APA91bH", "platform": "ios"})
    page = console.page
    await console.goto("/subscribers/p0")
    await console.sees("iOS")
    await console.sees("All of them")
    await console.review("person")
    await console.button("More").click()
    async with page.expect_download() as started:
        await page.get_by_role("menuitem", name="Export their data").click()
    exported = json.loads((await (await started.value).path()).read_text())
    assert exported["held"]["devices"][0]["platform"] == "ios"

    await console.button("More").click()
    await page.get_by_role("menuitem", name="Erase").click()
    await console.dialog.get_by_role("button", name="Erase").click()
    await console.sees("Erased")
    await api.get("/subscribers/p0", expect=404)


async def test_the_signing_secret_is_shown_once(console):
    await console.goto("/settings/keys")
    await console.button("Make a secret").click()
    await console.sees("it is shown only once")
    await console.review("signing-secret")
    await console.page.reload()
    await console.sees("Made on")
