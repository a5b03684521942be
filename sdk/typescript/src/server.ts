/** What needs a secret, and so belongs on your server. */
import { SignJWT } from "jose";
import { Webhook } from "standardwebhooks";

/** Lets an app that holds the public key act as this subscriber. */
export function subscriberToken(signingSecret: string, externalId: string, seconds = 3600) {
  return new SignJWT()
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(externalId)
    .setExpirationTime(`${seconds}s`)
    .sign(new TextEncoder().encode(signingSecret));
}

/** The JSON of a raw body. Throws unless Rumbo signed it in the last five minutes. */
export function verifyWebhook(secret: string, body: string, headers: Record<string, string>) {
  const verifier = secret.startsWith("whsec_")
    ? new Webhook(secret)
    : new Webhook(new TextEncoder().encode(secret), { format: "raw" });
  return verifier.verify(body, headers);
}
