import re

from tests.support.tutorials import ROOT, Tutorial

README = (ROOT / "README.md").read_text()


async def test_the_first_screen_gets_to_a_sent_email(api, mail, tmp_path):
    await api.put("/connectors/mail", mail.connector())
    await Tutorial(api, tmp_path).follow_text(README)

    [message] = mail.messages
    assert (message["To"], message["Subject"]) == ("me@example.com", "Hello, Ana")


def test_it_links_to_every_page_of_the_manual_and_to_nothing_missing():
    linked = {ROOT / path for path in re.findall(r"\]\(([^)#]+)", README)}
    assert set((ROOT / "docs").rglob("*.md")) - linked == set()
    assert [path for path in linked if not path.exists()] == []
