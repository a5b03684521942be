import re

from aiohttp import web

from tests.support.receiver import Receiver


class TeamChatServer(Receiver):
    """Discord's and Slack's webhooks. `pings` has whom the posts would have notified."""

    def __init__(self):
        super().__init__()
        self.posts, self.pings, self.refusals = [], [], []

    def connector(self, kind, token="s3cret"):
        return {"type": kind, "config": {"url": f"{self.url}/{kind}/{token}"}}

    async def respond(self, request):
        if self.refusals:
            return self.refusals.pop(0)
        return (self._discord if request.path.startswith("/discord") else self._slack)(request)

    def _discord(self, request):
        if request.path != "/discord/s3cret?wait=true":
            return web.json_response({"message": "Unknown Webhook"}, status=404)
        text = request.json["content"]
        if not 0 < len(text.encode("utf-16-le")) <= 4000:
            return web.json_response({"message": "Invalid Form Body"}, status=400)
        if request.json.get("allowed_mentions") != {"parse": []}:
            self.pings += re.findall(r"@everyone|@here|<@[&!]?\d+>", text)
        self.posts.append(text)
        return web.json_response({"id": str(len(self.posts))})

    def _slack(self, request):
        if request.path != "/slack/s3cret":
            return web.Response(status=404, text="no_service")
        if not (text := request.json.get("text")):
            return web.Response(status=400, text="no_text")
        self.pings += re.findall(r"<[@!][^>]+>", text)
        self.posts.append(text)
        return web.Response(text="ok")
