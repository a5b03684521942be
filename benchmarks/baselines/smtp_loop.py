"""The script that one would write by hand: twenty connections, and `EmailMessage` for each."""

import asyncio
import time
from email.message import EmailMessage

import aiosmtplib
from liquid import Environment


async def measure(rig, count, html, text=None):
    """Rumbo sends a text part too. Here it has a template of its own, which costs less."""
    template = Environment(autoescape=True).from_string(html)
    plain = text and Environment().from_string(text)
    remaining = iter(range(count))

    async def send_some():
        async with aiosmtplib.SMTP(hostname="127.0.0.1", port=rig.smtp_port) as client:
            for n in remaining:
                person = {
                    "external_id": f"p{n}",
                    "email": f"p{n}@example.com",
                    "name": f"Person {n}",
                }
                message = EmailMessage()
                message["From"], message["To"] = "news@example.com", person["email"]
                message["Subject"] = f"Novedades para {person['name']}"
                add_html = message.set_content
                if plain:
                    message.set_content(plain.render(subscriber=person), cte="base64")
                    add_html = message.add_alternative
                add_html(template.render(subscriber=person), subtype="html", cte="base64")
                await client.send_message(message)

    began = time.monotonic()
    await asyncio.gather(*(send_some() for _ in range(20)))
    return count / (time.monotonic() - began)
