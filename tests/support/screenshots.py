import uuid


def manifest_with_screenshots(server, enabled=True):
    """Adds a copy of the full manifest, and gives its id."""
    [manifest] = [one for one in server.admin.get("/api/manifests").json() if one["id"].endswith("live-full")]
    manifest |= {"id": str(uuid.uuid4()), "evidence_settings": {"screenshots_enabled": enabled}}
    server.admin.post("/api/manifests", json=manifest).raise_for_status()
    return manifest["id"]
