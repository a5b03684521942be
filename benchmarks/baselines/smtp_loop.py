"""The script that one would write by hand: twenty connections, and `EmailMessage` for each."""

import asyncio
import time
from email.message import EmailMessage

import aiosmtplib
from liquid import Environment


async def measure(rig, count, html):
    template = Environment(autoescape=True).from_string(html)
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
                message.set_content(template.render(subscriber=person), subtype="html")
                await client.send_message(message)

    began = time.monotonic()
    await asyncio.gather(*(send_some() for _ in range(20)))
    return count / (time.monotonic() - began)
