PEOPLE = {
    "Cust-1": {"name": "José Ángel Núñez", "email": "Pepe@Example.com"},
    "cust-2": {"name": "Jose Perez", "phone": "+50255550101"},
    "cust-3": {"name": "Юлия Иванова"},
    "cust-4": {"name": "Zoe\u0308 100% (.*)"},
}
FOUND = {
    "jose": ["Cust-1", "cust-2"],
    "JOSÉ": ["Cust-1", "cust-2"],
    "nunez  jose": ["Cust-1"],
    "pepe@example": ["Cust-1"],
    "cust-1": ["Cust-1"],
    "+502 5555-0101": ["cust-2"],
    "5555 0101": ["cust-2"],
    "юлия": ["cust-3"],
    "zoë": ["cust-4"],
    "%": ["cust-4"],
    "(.*)": ["cust-4"],
    "[\\": [],
    "_": [],
    " ": list(PEOPLE),
}


async def test_search_ignores_case_and_accents_and_takes_symbols_as_text(api):
    for external_id, profile in PEOPLE.items():
        await api.put(f"/subscribers/{external_id}", profile)
    found = {
        search: [one["external_id"] for one in await api.items("/subscribers", search=search)]
        for search in FOUND
    }
    assert found == FOUND
