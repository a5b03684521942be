from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.engine.filters import Filter
from tests.support.documents import where
from tests.support.engine import NOW

DAY = {"duration": 1, "unit": "days"}


def holds(conditions, **context):
    return Filter.model_validate(conditions).holds(context, datetime.fromisoformat(NOW), [])


@pytest.mark.parametrize(
    ("actual", "operator", "value", "expected"),
    [
        ("pro", "eq", "pro", True),
        ("Pro", "eq", "pro", False),
        ("5", "eq", 5.0, True),
        ("007", "eq", "7", False),
        (True, "eq", 1, False),
        (True, "eq", "true", True),
        ("10", "gt", 9, True),
        (9.5, "lte", "9.5", True),
        ("abc", "gt", 1, False),
        ("2027-07-06T00:00:00-06:00", "gt", "2027-07-06T05:00:00Z", True),
        (2, "in", ["1", "2"], True),
        ("¿Cuál es el PRECIO?", "contains", "cual es el precio", True),
        (["vip-gold"], "contains", "vip", False),
        (["vip"], "contains", "vip", True),
        ("Ñandú", "starts_with", "nan", True),
        ("a@Example.com", "ends_with", "@example.com", True),
        (False, "exists", None, True),
        ("2027-07-05T12:00:01Z", "within_last", DAY, True),
        ("2027-07-09", "within_last", DAY, False),
        ("2027-07-01", "older_than", DAY, True),
        (None, "older_than", DAY, False),
        *((None, operator, "a", True) for operator in ("neq", "not_contains")),
        (None, "not_in", ["a"], True),
        (None, "not_exists", None, True),
    ],
)
def test_operators(actual, operator, value, expected):
    assert holds([where("a.b", operator, value)], a={"b": actual}) is expected


def test_alternatives_nest_inside_a_list_that_must_all_hold():
    either = {"any": [where("a", "eq", 1), {"all": [where("a", "gt", 5), where("a", "lt", 7)]}]}
    assert [a for a in range(9) if holds([either, where("a", "neq", 0)], a=a)] == [1, 6]
    assert holds([])


def test_a_field_can_be_compared_with_another_or_with_its_past():
    assert holds([{"field": "a[0].n", "operator": "gt", "value_from": "b"}], a=[{"n": 2}], b=1)
    changed = [where("record.status", "changed")]
    assert holds(changed, record={"status": "paid"}, previous={"status": "open"})
    assert not holds(changed, record={"status": "paid"}, previous={"status": "paid"})
    assert not holds(changed, record={}, previous={})


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(
    values, values, st.sampled_from([("eq", "neq"), ("in", "not_in"), ("contains", "not_contains")])
)
def test_a_negative_operator_is_the_opposite_for_any_values(a, b, pair):
    results = [
        holds([{"field": "a", "operator": name, "value_from": "b"}], a=a, b=b) for name in pair
    ]
    assert results[0] is not results[1]
