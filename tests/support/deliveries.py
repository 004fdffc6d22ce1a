"""Sending signed webhooks to `triage bot serve`."""

import hashlib
import hmac
import json

import httpx

SECRET = "shared-with-the-tracker"


def deliver(client: httpx.Client, payload: object, name: str, secret: str = SECRET) -> httpx.Response:
    """With GitHub's headers and GitLab's, of which the server reads its own tracker's."""
    body = json.dumps(payload).encode()
    headers = {
        "X-Hub-Signature-256": f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}",
        "X-GitHub-Delivery": name,
        "X-Gitlab-Token": secret,
        "Idempotency-Key": name,
    }
    return client.post("/webhook", content=body, headers=headers)
