"""The same few jobs through each SDK and through the command line, small and large."""

import json
import shutil
import sys
import time
from pathlib import Path

from benchmarks.rig import workload
from tests.support.sdks import install_typescript_client, run

_PYTHON = """
import json, os, time
from rumbo_client import Rumbo

rumbo, count = Rumbo(os.environ["RUMBO_URL"], os.environ["RUMBO_API_KEY"]), int(os.environ["COUNT"])
times = [time.monotonic()]
for n in range(200):
    rumbo.report_event({"name": "paid", "subscriber": "one"})
times.append(time.monotonic())
for first in range(0, count, 1000):
    people = [{"external_id": f"py{n}", "tags": ["py"]} for n in range(first, first + 1000)]
    rumbo.save_subscriber_batch({"subscribers": people})
times.append(time.monotonic())
assert sum(1 for _ in rumbo.list_subscribers(tag="py")) == count
print(json.dumps([*times, time.monotonic()]))
"""
_TYPESCRIPT = """
import { createRumbo, paginate } from "rumbo-client";

const rumbo = createRumbo({ url: process.env.RUMBO_URL, key: process.env.RUMBO_API_KEY });
const count = Number(process.env.COUNT), now = () => performance.now() / 1000, times = [now()];
for (let n = 0; n < 200; n++)
  await rumbo.POST("/api/events", { body: { name: "paid", subscriber: "one" } });
times.push(now());
for (let first = 0; first < count; first += 1000) {
  const person = (_, n) => ({ external_id: `ts${first + n}`, tags: ["ts"] });
  const subscribers = Array.from({ length: 1000 }, person);
  await rumbo.POST("/api/subscribers/batch", { body: { subscribers } });
}
times.push(now());
let listed = 0;
const page = (cursor) =>
  rumbo.GET("/api/subscribers", { params: { query: { tag: "ts", cursor } } });
for await (const _ of paginate(page)) listed++;
if (listed !== count) throw new Error(`Listed ${listed}.`);
console.log(JSON.stringify([...times, now()]));
"""


def access(rig):
    return {"RUMBO_URL": rig.server.url, "RUMBO_API_KEY": rig.api.project.secret_key}


@workload
async def sdks(rig):
    """One call after another: 200 events, then people saved in thousands, and listed."""
    count, folder = 1000 * rig.size(50), rig.rumbo.folder
    await install_typescript_client(folder)
    result = {"people": count}
    for name, command in {
        "python": (sys.executable, "-c", _PYTHON),
        "typescript": ("node", "--input-type=module", "--eval", _TYPESCRIPT),
    }.items():
        [printed] = await run(*command, cwd=folder, COUNT=str(count), **access(rig))
        began, reported, saved, listed = json.loads(printed)
        result[name] = {
            "event_ms": round((reported - began) * 1000 / 200, 1),
            "saved_per_second": round(count / (saved - reported)),
            "listed_per_second": round(count / (listed - saved)),
        }
    return result


@workload
async def client_commands(rig):
    """Seconds from start to exit, for files of 10 and 100,000 rows, and 1 and 100 workflows."""
    folder, result = rig.rumbo.folder, {}

    async def timed(name, *words):
        began = time.monotonic()
        await run(sys.executable, "-m", "rumbo", *words, cwd=folder, **access(rig))
        result[name] = round(time.monotonic() - began, 2)

    sizes = (10, rig.size(100_000))
    for count in sizes:
        rows = (f"c{count}-{n},u{count}-{n}@example.com,José {n}\n" for n in range(count))
        (folder / "people.csv").write_text("id,email,name\n" + "".join(rows))
        await timed(f"import_{count}", "import", "people.csv")
    assert (await rig.sql("SELECT count(*) FROM subscribers"))[0] == sum(sizes)

    example = Path(__file__).parents[2] / "examples/comment-digest.yaml"
    for count in (1, 100):
        files = folder / f"{count}-workflows"
        files.mkdir()
        for n in range(count):
            shutil.copy(example, files / f"flow-{n}.yaml")
        await timed(f"push_{count}", "workflow", "push", files)
        await timed(f"diff_{count}", "workflow", "diff", files)
        await timed(f"pull_{count}", "workflow", "pull", "--to", f"{count}-pulled")
        assert len(await rig.api.items("/workflows")) == count
    return result
