import re
import secrets

from playwright.async_api import expect

from rumbo.members.owners import setup_link
from tests.support.api import eventually
from tests.support.documents import tag, workflow
from tests.support.members import sign_in

PASSWORD = "correct horse battery"


def new_address():
    return f"marta-{secrets.token_hex(3)}@example.com"


def box(console, name):
    return console.page.get_by_role("textbox", name=name)


async def sign_out(console):
    await console.button("Your account").click()
    await console.page.get_by_role("menuitem", name="Sign out").click()
    await console.page.wait_for_url("**/sign-in")


async def test_an_invited_member_joins_and_signs_in(console, open_console):
    address = new_address()
    await console.goto("/settings/members")
    await console.button("Invite a member").click()
    await box(console, "Email").fill(address)
    await box(console, "Name").fill("<i>Marta</i>")
    await console.review("member-form")
    await console.button("Invite").click()
    link = await box(console, "Link").input_value()
    await console.review("invitation-link")
    await console.button("Done").click()
    await expect(console.page.get_by_role("row", name="<i>Marta</i>")).to_contain_text("Invited")
    await console.review("members")

    marta = await open_console()
    await marta.page.goto(link)
    await marta.page.get_by_label("Password").fill(PASSWORD)
    await marta.review("invitation")
    await marta.button("Join").click()
    await sign_out(marta)
    await marta.page.goto(link)
    await marta.sees("This link no longer works")

    await marta.goto("/settings/roles")
    await box(marta, "Email").fill(address)
    await marta.page.get_by_label("Password").fill("not the password")
    await marta.button("Sign in").click()
    await marta.sees("The email or the password is wrong.")
    await marta.review("sign-in")
    await marta.page.get_by_label("Password").fill(PASSWORD)
    await marta.page.keyboard.press("Enter")
    await expect(marta.page.get_by_role("heading", name="Roles")).to_be_visible()
    await expect(marta.button("New role")).to_have_count(0)


async def test_a_first_owner_creates_a_project_and_resets_a_password(api, mail, open_console):
    address, console = new_address(), await open_console()
    page = console.page
    await page.goto(await setup_link(api.runtime, api.project.id))
    await box(console, "Email").fill(address)
    await box(console, "Your name").fill("Marta")
    await page.get_by_label("Password").fill(PASSWORD)
    await console.review("first-owner")
    await console.button("Get started").click()

    await console.button("Tests: switch project").click()
    await page.get_by_role("menuitem", name="New project").click()
    await box(console, "Project name").fill("Shop")
    await console.review("new-project")
    await console.button("Create").click()
    await console.button("Shop: switch project").click()
    await console.review("switcher")
    await page.get_by_role("menuitem", name="Tests").click()
    await console.button("Tests: switch project").wait_for()
    await sign_out(console)

    await api.put("/connectors/mail", mail.connector())
    await console.link("Forgot your password?").click()
    await console.sees("Reset your password")
    await box(console, "Email").fill(address)
    await console.button("Send the link").click()
    await console.sees("Check your email")
    await eventually(lambda: api.items("/deliveries"))
    await api.settle()
    await page.goto(
        re.search(r"http\S+#\w+", mail.messages[0].get_body(("plain",)).get_content())[0]
    )
    await page.get_by_label("New password").fill("another good password")
    await console.button("Save and sign in").click()
    await console.button("Tests: switch project").wait_for()

    await console.goto("/settings/profile")
    await page.get_by_label("Current password").fill("another good password")
    await page.get_by_label("New password").fill(PASSWORD)
    await console.button("Change the password").click()
    await console.sees("Your password has been changed")
    await console.choose("Language", "Español")
    await console.button("Save").click()
    await console.sees("Tu perfil")
    await console.review("profile")
    assert [tuple(row) for row in await api.sql("SELECT locale FROM members")] == [("es",)]


async def test_a_role_is_made_and_the_audit_log_tells_of_it(api, console):
    page = console.page
    await (await sign_in(api, "editor", name="Luis")).publish(workflow(tag("a")))
    await console.goto("/settings/roles")
    await console.button("New role").click()
    await box(console, "Name").fill("Copywriter")
    await page.get_by_role("checkbox", name="See email templates").check()
    await console.review("role")
    await console.button("Save").click()
    await console.button("Copywriter").wait_for()
    await console.review("roles")
    assert (await api.items("/roles"))[-1]["permissions"] == ["templates:read"]

    await console.link("Audit log").click()
    await expect(page.get_by_role("row", name="Save role")).to_contain_text("templates:read")
    await console.review("audit")
    await console.choose("Who", "Luis")
    await expect(page.get_by_role("row", name="Save role")).to_have_count(0)
    await expect(page.get_by_role("row", name="Publish workflow")).to_contain_text("Version: 1")
