import asyncio

import pytest

from rumbo.engine.email_html import EmailHtml
from rumbo.engine.emails import TemplateDocument, compile_email
from rumbo.errors import Invalid
from tests.support.documents import email, workflow
from tests.support.engine import problems_of

OUTLOOK = """<!DOCTYPE html>
<html xmlns:v="urn:schemas-microsoft-com:vml"><head>
<!--[if gte mso 9]><xml><o:PixelsPerInch>96</o:PixelsPerInch></xml><![endif]-->
<style>p { color: red } @media (max-width: 600px) { .wide { width: 100% !important; } }</style>
</head><body><!--[if mso]><table><tr><td><![endif]-->
<p>Learn JavaScript: on time, online = yes.</p><img alt="JavaScript: the book" src="a.png">
<table>{% for tag in subscriber.tags %}<tr><td>{{ tag }}</td></tr>{% endfor %}</table>
<a {% if subscriber.attributes.online == "a" %}class="on"{% endif %} href="https://example.com/?onclick=1">Go</a>
<!--[if mso]></td></tr></table><![endif]--></body></html>"""


def html_of(**document):
    compiled = compile_email("t", 1, TemplateDocument(subject="Hi", **document))
    return str(compiled.content_for(None).parts["html"])


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<SCRIPT src=x></SCRIPT>", "<script>"),
        ("<iframe/src=x>", "<iframe>"),
        ("<object data=x>", "<object>"),
        ("<!--[if mso]><script>a()</script><![endif]-->", "<script>"),
        ('<img src="x"OnError = a()>', "handler onerror"),
        ('<a title=">" {% if true %}onclick="a()"{% endif %}>', "handler onclick"),
        ('<!-- <a title=" --><img src=x onerror=a()> ">', "handler onerror"),
        ('<a href=" JaVa&#x09;script&colon;a()">', "javascript: link"),
        ("""<a href="{{ subscriber.name | default: 'javascript:a()' }}">""", "javascript: link"),
        ('<a href="java{% comment %}{% endcomment %}script:a()">', "javascript: link"),
        ("<svg><a xlink:href=javascript:a()>", "javascript: link"),
        ("<p style='background: url(\"javascript:a()\")'>", "javascript: link"),
        ('<meta http-equiv="refresh" content="0; url=javascript:a()">', "javascript: link"),
    ],
)
def test_what_runs_is_refused_with_its_line(html, cause):
    with pytest.raises(ValueError, match=rf"{cause} \(line 3\)"):
        EmailHtml("<p>{{\nsubscriber.name }}</p>\n" + html)


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<p>\n" + "{{" * 200_000, "'{{' is never closed (line 2)"),
        ("{% if" + " " * 400_000, "'{%' is never closed (line 1)"),
        ("<div>" * 90_000, "at most 20,000 elements"),
    ],
    ids=["output", "tag", "nesting"],
)
def test_what_would_take_minutes_to_read_is_refused(html, cause):
    with pytest.raises(Invalid) as refusal:
        html_of(html=html)
    assert cause in refusal.value.detail


def test_an_actions_own_html_is_held_to_the_same():
    [problem] = problems_of(workflow(email(html="<p>Hi</p>\n<script></script>")))
    assert (problem.field, problem.message) == ("html", "An email cannot hold <script> (line 2).")


def test_html_is_kept_as_it_was_written_however_it_was_saved():
    assert html_of(html=OUTLOOK) == OUTLOOK
    assert html_of(html="\ufeff" + OUTLOOK.replace("\n", "\r\n")) == OUTLOOK


def test_inlining_css_keeps_comments_media_queries_and_liquid():
    html = html_of(html=OUTLOOK, inline_css=True)
    assert '<p style="color: red' in html
    for kept in ("<!--[if mso]><table><tr><td><![endif]-->", "@media (max-width: 600px)"):
        assert kept in html
    assert html.index("<table>", html.index("a.png")) < html.index("{% for") < html.index("{{ tag")


def test_mjml_takes_html_that_is_not_xml():
    raw, text = "<!--[if mso]><table><![endif]--><div>", "1 < 2 <!--[if mso]><b><![endif]-->"
    section = f"<mj-section><mj-column><mj-text>{text}</mj-text></mj-column></mj-section>"
    html = html_of(mjml=f"<mj-raw>{raw}</mj-raw>{section}<mj-raw></div></mj-raw>")
    assert raw in html and text in html


def test_mjml_keeps_its_liquid():
    liquid = "{% if a < 2 and b %}", '{{ u | default: "https://example.com" }}', "{% endif %}"
    button = f'<mj-button href="{liquid[1]}">Go<br></mj-button>'
    html = html_of(
        mjml=f"{liquid[0]}<mj-section><mj-column>{button}</mj-column></mj-section>{liquid[2]}"
    )
    assert all(part in html for part in (*liquid, "<!--[if mso", "@media"))


@pytest.mark.parametrize(
    ("mjml", "cause"),
    [
        ("<mj-section>\n<mj-colum></mj-colum></mj-section>", "(line 2). Did you mean 'mj-column'"),
        ("<mj-section>\n<mj-column>\n</mj-section>", "<mj-column> is not closed (line 2)"),
        ('\n<mj-include path="head.mjml" />', "no files to read (line 2)"),
        ("\n<mj-raw><script></script></mj-raw>", "<script> (line 2)"),
        ('\n<mj-button href="javascript:a()">Go</mj-button>', "javascript: link (line 2)"),
        ("<mj-text>" + "<b>" * 500, "nested at most"),
        ("{{\na }}\n<mj-social><mj-text>ñ</mj-text></mj-social>", "out of place (line 3)"),
    ],
)
def test_mistakes_in_mjml_are_located(mjml, cause):
    with pytest.raises(Invalid) as refusal:
        html_of(mjml=mjml)
    assert refusal.value.faults[0].path == "mjml"
    assert cause in refusal.value.detail


async def test_compiling_fetches_nothing(receiver):
    link = f'<link rel="stylesheet" href="{receiver.url}/a.css">'
    head = (
        f'<mj-head><mj-style inline="inline">p {{ color: red }}</mj-style><mj-raw>{link}</mj-raw>'
    )
    for document in (
        {"html": f"<html><head>{link}</head><p>Hi</p></html>", "inline_css": True},
        {"mjml": f"<mjml>{head}</mj-head><mj-body></mj-body></mjml>"},
    ):
        assert "/a.css" in await asyncio.to_thread(html_of, **document)
    assert receiver.requests == []
