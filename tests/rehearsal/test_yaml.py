import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.engine.yaml import read_yaml, write_yaml
from rumbo.errors import Invalid


@pytest.mark.parametrize(
    "text",
    [
        "09:00",
        "18:30",
        "no",
        "on",
        "2027-03-01",
        "007",
        "+50255550142",
        "1.10",
        "1e3",
        "0x1F",
        "1_0",
    ],
)
def test_what_only_looks_like_another_type_stays_as_it_was_typed(text):
    assert read_yaml(f"a: {text}".encode()) == {"a": text}
    assert read_yaml(f"%YAML 1.1\n---\n{text}: [x, '{text}']".encode()) == {text: ["x", text]}


def test_numbers_truths_comments_and_merges():
    source = "base: &base {a: 1, b: -2.5}  # Why.\nmore: {<<: *base, a: True, c: null, d: '3'}"
    assert read_yaml(source.encode())["more"] == {"a": True, "b": -2.5, "c": None, "d": "3"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    assert read_yaml("a: |\r\n  Sí\r\n  No\r\n".encode(encoding)) == {"a": "Sí\nNo\n"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"a: 1\nsubject: Order #5 has left", "line 2: YAML takes '#5' for a comment"),
        (b"colour: #fff", "YAML takes '#fff' for a comment"),
        (b"subject: {{ subscriber.name }}", "starts with {{ in quotes"),
        (b"subject: {{ a }} is here", "Put the value in quotes"),
        (b"subject: Re: your order", "Put the value in quotes"),
        (b"config: {subject: Hello, Ana}", "'Ana' has no value"),
        (b"a: 1\nb: 2\na: 3", "line 3: 'a' is given twice"),
        (b"a:\n\tb: 1", "Indent with spaces"),
        ("a:\xa01\nb: 2".encode(), "no-break spaces"),
        ("a:\n\xa0\xa0b: 2".encode(), "line 2: Retype the no-break spaces"),
        ("event: \u201csigned_up\u201d".encode(), "curly quotes"),
        (b"```yaml\na: 1\n```", "Markdown fence"),
        (b"a: !important", "for a tag"),
        (b"a: &a [*a]", "contains itself"),
        ("a: 1\nb: Sí".encode("cp1252"), "line 2: This is not UTF-8"),
        (
            b"0: &0 [x, x]\n"
            + b"".join(b"%d: &%d [*%d, *%d]\n" % (n + 1, n + 1, n, n) for n in range(40)),
            "With its aliases",
        ),
    ],
)
def test_what_yaml_would_misread_is_refused_with_its_line(source, message):
    with pytest.raises(Invalid) as refusal:
        read_yaml(source)
    assert message in refusal.value.detail


TEXTS = (
    st.text()
    | st.text("ab #:-{}'\"\n09.")
    | st.sampled_from(["no", "null", "09:00", "<<", "", "\u201ca\u201d"])
)
SCALARS = TEXTS | st.booleans() | st.none() | st.integers(-(10**17), 10**17) | st.floats(-1e6, 1e6)


@given(
    st.dictionaries(TEXTS, st.recursive(SCALARS, lambda v: st.lists(v, max_size=3), max_leaves=5))
)
def test_what_is_written_is_read_back(value):
    assert read_yaml(write_yaml(value).encode()) == value


async def test_a_workflow_can_be_put_as_yaml(api):
    source = "name: No\nsteps:\n- id: a\n  actions:\n  - action_type: flow.wait_until\n"
    headers = {"content-type": "application/yaml"}
    answer = await api.http.put(
        "/api/workflows/flow", content=source + "    config: {time: 18:30}", headers=headers
    )
    saved = answer.json()
    assert (saved["name"], saved["problems"]) == ("No", [])
    assert saved["draft"]["steps"][0]["actions"][0]["config"] == {"time": "18:30"}
    refused = await api.http.put("/api/workflows/flow", content="a: b: c", headers=headers)
    assert (refused.status_code, refused.json()["detail"][:7]) == (422, "line 1:")


def test_json_may_not_give_a_key_twice_either():
    with pytest.raises(Invalid, match="'a' is given twice"):
        read_yaml(b'{"a": 1, "b": {}, "a": 2}', is_json=True)
