import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.engine.templates import (
    Content,
    HtmlTemplate,
    JsonTemplate,
    RenderError,
    Template,
    UrlTemplate,
    load_content,
)

NOW = datetime(2027, 7, 6, 2, 30, tzinfo=UTC)
ZONE = ZoneInfo("America/Guatemala")


def render(source, kind=Template, **values):
    return kind(source).render(values, NOW, ZONE)


@pytest.mark.parametrize(
    "source",
    [
        "{{ v }}",
        "{{ v | escape }}",
        "{% echo v %}",
        "{% capture c %}{{ v }}{% endcapture %}{{ c }}",
        "{% assign a = v | strip %}{{ a }}",
        "{% for i in (1..1) %}{{ v }}{% endfor %}",
    ],
)
def test_values_are_escaped_once_in_html(source):
    assert render(source, HtmlTemplate, v="<a> & b") == "&lt;a&gt; &amp; b"


@given(st.text())
def test_any_text_survives_a_json_body(text):
    source = '{% capture c %}{{ v }}{% endcapture %}["{{ v }}", "{{ c }}", {{ v | json }}]'
    assert json.loads(render(source, JsonTemplate, v=text)) == [text] * 3


def test_values_cannot_change_the_shape_of_a_path():
    assert (
        render("/orders/{{ v }}", UrlTemplate, v="a/../b?c=é") == "/orders/a%2F..%2Fb%3Fc%3D%C3%A9"
    )
    with pytest.raises(RenderError):
        render("/orders/{{ v }}", UrlTemplate, v="..")


def test_a_field_may_be_named_like_a_keyword():
    source = (
        "{{ plan.limit }} {{ plan.for.in | append: 'a.limit' }} {% if plan.limit > 1 %}y{% endif %}"
    )
    assert render(source, plan={"limit": 2, "for": {"in": "x"}}) == "2 xa.limit y"


def test_a_value_is_never_read_as_liquid():
    assert render("{{ v }}\r\n", v="{{ 7 | times: 7 }}") == "{{ 7 | times: 7 }}\r\n"


@pytest.mark.parametrize("person", [{}, {"name": None}])
@pytest.mark.parametrize(
    "source",
    [
        "{{ person.name }}",
        "{{ person.name | upcase }}",
        "{{ 'Hi ' | append: person.name }}",
        "{% assign n = person.name | capitalize %}{{ n }}",
    ],
)
def test_printing_a_missing_value_names_it(source, person):
    with pytest.raises(RenderError, match=r"person\.name has no value"):
        render(source, person=person)


@pytest.mark.parametrize(
    "source",
    [
        "{{ gone | default: 'ok' }}",
        "{{ gone | upcase | default: 'ok' }}",
        "{% assign n = gone | upcase %}{{ n | default: 'ok' }}",
        "{% if gone %}{{ gone }}{% else %}ok{% endif %}",
        "{% if gone != blank %}{{ gone }}{% else %}ok{% endif %}",
        "{% if false %}{% elsif blank == gone %}ok{% endif %}",
        "{% unless gone.deeper > 3 %}ok{% endunless %}",
        "{% for x in gone %}{{ x }}{% else %}ok{% endfor %}",
    ],
)
def test_a_missing_value_can_be_tested_or_given_a_default(source):
    assert render(source) == "ok"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ 'now' | date: '%F %R' }}", "2027-07-05 20:30"),
        ("{{ today }} {{ now | date: '%R' }}", "2027-07-05 20:30"),
        ("{{ '2027-01-01T03:00:00Z' | date: '%F %R' }}", "2026-12-31 21:00"),
        ("{{ '2027-01-01' | date: '%F' }}", "2027-01-01"),
        ("{{ 'March 3' | date: '%Y' }}", "2027"),
        ("{{ 'now' | date: '%s' | plus: 3600 | date: '%R' }}", "21:30"),
    ],
)
def test_time_is_the_runs_and_not_the_machines(source, expected):
    assert render(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "{% for i in (1..99999999999) %}{% endfor %}",
        "{% for i in (1..200) %}{% for j in (1..200) %}{% endfor %}{% endfor %}",
        "{% for i in (1..9000) %}{{ big }}{% endfor %}",
        "{% for i in (1..9000) %}{% assign x = big | upcase %}{% endfor %}",
        "{{ (1..99999999999) | join }}",
        "{{ big | replace: 'x', big }}",
        "{% assign s = 'x' %}{% for i in (1..99) %}{% assign s = s | append: s %}{% endfor %}",
        "{% assign n = 9 %}{% for i in (1..99) %}{% assign n = n | times: n %}{% endfor %}",
    ],
)
def test_runaway_templates_are_refused(source):
    with pytest.raises(RenderError):
        render(source, big="x" * 100_000)


def test_stored_values_render_the_same_as_the_whole_context():
    source = "{{ a.b }} {{ a.list[1].x }} {{ a.list.size }} {{ m[a.b] }} {{ a.gone | default: 0 }}"
    context = {"a": {"b": "k", "list": [0, {"x": 5}], "unread": 1}, "m": {"k": "v"}, "other": 1}
    content = Content({"text": Template(source)})
    values = content.values(context)
    assert values == {"a": {"b": "k", "list": [0, {"x": 5}]}, "m": {"k": "v"}}
    assert load_content(content.source).render(values, NOW, ZONE) == {"text": "k 5 2 v 0"}


_PIECES = st.sampled_from(
    [
        *("text", " \n", "é<", "{{ a }}", "{{- a.b -}}", "{{ a['b'] }}", "{{ a.size }}"),
        *("{{ a | default: '<x>' }}", "{{ a.b | default: b }}", "{{ b | upcase }}", "{{ a[0] }}"),
        *("{% raw %}{{ a }}{% endraw %}", "{% if a %} {% endif %}", "{{ b }}", "{{ now }}"),
    ]
)
_SCALARS = st.text("a <&'\"./\\", max_size=3) | st.sampled_from([None, 0, 12, 1.5, True, False])
_VALUES = _SCALARS | st.fixed_dictionaries({"b": _SCALARS}) | st.lists(_SCALARS, max_size=1)


@pytest.mark.parametrize("kind", [Template, HtmlTemplate, JsonTemplate, UrlTemplate])
@given(pieces=st.lists(_PIECES, max_size=3), a=_VALUES, b=_SCALARS)
def test_filling_an_outline_gives_what_liquid_would(kind, pieces, a, b):
    def outcome(method):
        try:
            return method({"a": a, "b": b}, NOW, ZONE)
        except RenderError as error:
            return error.args

    template = kind("".join(pieces))
    assert outcome(template.render) == outcome(template.interpret)
