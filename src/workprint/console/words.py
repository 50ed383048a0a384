"""The plain words that pages use in place of field values."""

ORIGINS = {
    "typed": "Typed",
    "ai": "From AI",
    "external": "From outside",
    "tool": "Editor tools",
    "starter": "Starter code",
}
VERDICTS = {"clean": "Clean", "review": "Needs a look", "invalid": "Unreliable"}
STATUSES = {
    "created": "Not started",
    "active": "Live",
    "submitted": "Being scored",
    "scored": "Scored",
    "invalid": "Invalid",
    "failed": "Failed",
}
DECISIONS = {"approve": "Approve", "needs_followup": "Follow up", "reject": "Reject"}
SOURCES = {"desktop": "Desktop", "ide": "Editor", "browser": "Browser", "ai": "AI gateway", "system": "Server"}
