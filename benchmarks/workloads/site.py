import time

from benchmarks.rig import percentile, workload

PAGES = ("/", "/docs/", "/docs/?q=time+zone", "/docs/workflows", "/docs/reference/api", "/status")


@workload
async def public_pages(rig):
    """Fifty visits to each of the site's pages; the figures are of the slowest page."""
    timings = {}
    for path in (*PAGES, "/llms.txt", "/sitemap.xml"):
        samples = timings[path] = []
        for _ in range(50):
            began = time.monotonic()
            (await rig.api.http.get(path)).raise_for_status()
            samples.append((time.monotonic() - began) * 1000)
    slowest = max(timings, key=lambda path: percentile(timings[path], 0.95))
    return {
        "page": slowest,
        "p95_ms": round(percentile(timings[slowest], 0.95), 1),
        "first_visit_ms": round(max(samples[0] for samples in timings.values())),
    }
