import pytest

from tests.support.tutorials import Tutorial

TEXT = """
```json title="people/ana.json"
{"name": "Ana"}
```
```sh
WHO=ana
curl -fsS -X PUT $RUMBO_URL/api/subscribers/$WHO -H "Authorization: Bearer $RUMBO_API_KEY" \\
  -H "Content-Type: application/json" -d @people/ana.json
```
```text
{...,"name":"Ana",...}
```
<!-- not run -->
```sh
false
```
<!-- then: rename -->
```python
import os, rumbo_client
rumbo = rumbo_client.Rumbo(os.environ["RUMBO_URL"], os.environ["RUMBO_API_KEY"])
print(rumbo.get_subscriber(os.environ["WHO"])["name"])
```
```text
Anita
```
"""


async def test_blocks_run_in_order_and_share_files_and_variables(api, tmp_path):
    await Tutorial(api, tmp_path).follow_text(
        TEXT, rename=lambda: api.put("/subscribers/ana", {"name": "Anita"})
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\necho 1\n```\n```text\n2\n```", "line 4 shows"),
        ("```sh\nfalse | cat\ntrue\n```", "line 1 failed"),
        ("```ts\n1\n```", "neither run"),
    ],
)
async def test_a_tutorial_that_is_wrong_fails(api, tmp_path, text, complaint):
    with pytest.raises(AssertionError, match=complaint):
        await Tutorial(api, tmp_path).follow_text(text)
