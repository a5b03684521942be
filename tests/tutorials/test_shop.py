from tests.support.tutorials import Tutorial


async def test_the_shop(api, tmp_path):
    await Tutorial(api, tmp_path).follow("shop")
    sellers = {lead["name"]: lead["seller"]["name"] for lead in await api.items("/leads")}
    assert sellers == {"Rosa": "Lucía", "Tomás": "Mateo", "Valeria": "Noemí"}
    templates = {
        chat["name"]: [
            [value["text"] for value in message["template"]["components"][0]["parameters"]]
            for message in await api.items(f"/chats/{chat['id']}/messages")
            if message["template"]
        ]
        for chat in await api.items("/chats")
    }
    assert templates == {"Rosa": [["Rosa Aguilar", "F-2458"]], "Tomás": [], "Valeria": []}
