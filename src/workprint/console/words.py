"""The plain words that pages use in place of field values."""

ORIGINS = {
    "typed": "Typed",
    "ai": "From AI",
    "external": "From outside",
    "tool": "Editor tools",
    "starter": "Starter code",
}
VERDICTS = {"clean": "No flags", "review": "Needs a look", "invalid": "Unreliable"}
VERDICT_MEANINGS = {
    "clean": "This is about the record, and not about the work.",
    "review": "A flag states a fact: check it before you draw a conclusion.",
    "invalid": "The record cannot be relied on. That does not mean that the candidate cheated.",
}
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
# Beside each line of code, where there is room for one word.
ORIGIN_TAGS = {"typed": "typed", "ai": "AI", "external": "outside", "tool": "tool", "starter": ""}
ORIGIN_MEANINGS = {
    "typed": "Typed by the candidate",
    "ai": "Matches an earlier answer from an AI",
    "external": "Arrived in bulk, from a web page or from somewhere that was not recorded",
    "tool": "Written by the editor: a completion, indent or formatter",
    "starter": "Part of the starter code",
}
ARRIVALS = {
    "applied": "Applied from the AI's answer",
    "pasted": "Pasted from the AI's answer",
    "retyped": "Retyped from the AI's answer",
    "agent": "Written by an AI agent",
    None: "Taken from the AI's answer",
}
WITNESSES = {
    "server": "Seen by the server",
    "client": "Reported by their machine",
    "imported": "Imported",
    "synthetic": "Synthetic",
}
KINDS = {
    "synthetic": "A program made this session as a sample. No person took part.",
    "supervised": "The server ran under the candidate's own account, so nothing here is authoritative.",
    "trial": "The task's author tried it as a candidate. It is in no queue or cohort.",
    "imported": "This session came from a file. This server saw none of it happen.",
}
RECOMMENDATIONS = {
    "auto-advance": "Meets your team's bar for advancing. The decision is still yours.",
    "human-review": "Nothing is decided automatically.",
    "invalid-session": "The record cannot be relied on, so consider offering another session.",
}
ARCHETYPES = {
    "Independent Solver": "Wrote it themselves, with little help",
    "Structured Collaborator": "Took code, worked on it and checked it",
    "Prompt Engineer Solver": "Directed the AI closely, and ran its code",
    "Iterative Debugger": "Wrote their own code and debugged it",
    "AI-Dependent Constructor": "Relied on taken code, but did run it",
    "Blind Copier": "Took code without checking it",
    "Exploratory Learner": "Asked and read in order to understand",
}
ARCHETYPE_CHOICES = [(name, name) for name in ARCHETYPES]
ORDERS = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "highest": "Highest HACI",
    "lowest": "Lowest HACI",
    "name": "By name",
}
DIMENSIONS = {
    "direction": "Did their prompts steer the AI?",
    "verification": "Did they run and test the code?",
    "ownership": "Did they write, question or rework it?",
    "debugging": "Did they find and fix failures?",
}
FLAGS = {
    "missing_required_streams": "A required recorder sent nothing",
    "tamper_signal_detected": "The record contradicts itself",
    "unmanaged_browser_detected": "An unrecorded browser was used",
    "unsupported_ai_provider": "An unlisted AI was used",
    "unsupported_site_visited": "An unlisted site was visited",
    "unmanaged_tool_detected": "An unrecorded AI tool was used",
    "sequence_gap_detected": "Some events are missing",
    "work_arrived_late": "Some work arrived after the end",
    "telemetry_heartbeat_missing": "The desktop recorder fell silent",
    "suspicious_bulk_paste": "A large paste has no known source",
    "excessive_focus_switching": "They often left for other windows",
    "excessive_idle_time": "The machine was idle for long",
    "low_information_session": "No work was recorded",
}


def way_of_working(archetype: str, confidence: float, verdict: str) -> str:
    """Describes how the candidate worked, but only if the record is reliable and one archetype is over 50% likely."""
    if verdict == "invalid":
        return "The record is too unreliable to say"
    return ARCHETYPES[archetype] if confidence > 0.5 else "No one way of working stands out"
