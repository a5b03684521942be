"""Follows a tutorial of the manual, block by block, against the tests' server.

```sh                      runs in bash; variables last until the end of the tutorial
```python                  runs as a script of its own, which can import the SDK
```yaml title="a.yaml"     is written to that file, in any language
```text                    is all that the block before printed; `...` stands for anything
<!-- not run -->           passes over the next block
<!-- then: NAME -->        calls the test's function of that name, for what a person does by hand
"""

import asyncio
import doctest
import os
import re
import sys
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_KEEP_VARIABLES = "trap 'env -0 > .variables' EXIT; set -aeo pipefail\n"


class Tutorial:
    """`replace` swaps the text's outside addresses for those of the test's stand-ins."""

    def __init__(self, api, folder, replace=None, **variables):
        self.api, self.folder, self.replace = api, folder, replace or {}
        self.variables = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(ROOT / "sdk/python"),
            "RUMBO_URL": api.url,
            "RUMBO_API_KEY": api.project.secret_key,
            "RUMBO_PUBLIC_KEY": api.project.public_key,
            **variables,
        }

    async def follow(self, name, **by_hand):
        text = (ROOT / "docs/tutorials" / f"{name}.md").read_text()
        for old, new in self.replace.items():
            assert old in text, f"The tutorial does not mention {old}."
            text = text.replace(old, new)
        await self.follow_text(text, **by_hand)

    async def follow_text(self, text, **by_hand):
        printed, skip = None, False
        for block in MarkdownIt().parse(text):
            if block.type == "html_block":
                skip = "<!-- not run -->" in block.content
                if step := re.match(r"<!-- then: (\w+) -->", block.content):
                    await by_hand.pop(step[1])()
                    await self.api.settle()
            elif block.type == "fence" and skip:
                printed, skip = None, False
            elif block.type == "fence":
                printed = await self._block(block, printed)
        assert not by_hand, f"The tutorial never asks for {list(by_hand)}."

    async def _block(self, block, printed):
        where = f"The block at line {block.map[0] + 1}"
        if file := re.search(r'title="(.+)"', block.info):
            path = self.folder / file[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.content)
        elif block.info == "text":
            assert printed is not None, f"{where} follows no command."
            shown = doctest.OutputChecker().check_output(block.content, printed, _LOOSELY)
            assert shown, f"{where} shows:\n{block.content}\nBut this was printed:\n{printed}"
        elif block.info == "python":
            return await self._run(where, sys.executable, "-c", block.content)
        else:
            assert block.info == "sh", f"{where} is neither run nor marked as not run."
            printed = await self._run(where, "bash", "-c", _KEEP_VARIABLES + block.content)
            pairs = (self.folder / ".variables").read_text().split("\0")[:-1]
            self.variables = dict(pair.split("=", 1) for pair in pairs)
            return printed
        return None

    async def _run(self, where, *command):
        pipes = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            *command, cwd=self.folder, env=self.variables, stdin=asyncio.subprocess.DEVNULL, **pipes
        )
        ended = asyncio.create_task(process.communicate())
        # The tests' server has no worker, and a command may be waiting for one.
        while not (await asyncio.wait([ended], timeout=0.5))[0]:
            await self.api.settle()
        printed, complaints = (output.decode() for output in ended.result())
        assert process.returncode == 0, f"{where} failed:\n{printed}{complaints}"
        await self.api.settle()
        return printed
