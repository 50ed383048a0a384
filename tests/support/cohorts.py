"""A task of its own, with scored and decided sessions on it."""

import uuid
from datetime import timedelta

import msgspec
from sqlalchemy import insert

from tests.support.pages import add_copies
from workprint.accounts.principals import OWNER
from workprint.calibration.procedure import digest
from workprint.hiring.cohorts import bands
from workprint.hiring.cohorts.members import get_cohort
from workprint.hiring.cohorts.outcomes import decided
from workprint.sessions.manifests import BUILT_IN
from workprint.store.schema import now
from workprint.store.tables.review import decisions
from workprint.synthetic.samples import demo_sessions

# Twelve rejected from 10 to 54, and twelve approved from 62 to 95.
AGREEING = [(10 + 4 * n, "reject") for n in range(12)] + [(62 + 3 * n, "approve") for n in range(12)]
SAMPLES = {sample.archetype: sample for sample in demo_sessions()}


class Round:
    def __init__(self, server, name="A round"):
        self.server, self.id = server, f"round-{uuid.uuid4()}"
        self.save_manifest(name=name)
        # Synthetic, so that it is in no cohort itself.
        self._model = self.scored("Blind Copier", kind="synthetic")

    def save_manifest(self, **changes):
        manifest = msgspec.to_builtins(BUILT_IN["manifest-python-cli"]) | {"id": self.id} | changes
        self.server.admin.post("/api/manifests", json=manifest).raise_for_status()

    def start(self, **fields):
        return self.server.new_session(self.id, **fields)

    def finish(self, session_id, archetype, story=lambda session: None):
        sample = SAMPLES[archetype]
        script = sample.script
        varied = type(sample)("", lambda session: (script(session), story(session)))
        events = varied.events(session_id, now() - timedelta(hours=2))
        self.server.admin.post("/api/events", json={"events": events}).raise_for_status()
        self.server.admin.post(f"/api/sessions/{session_id}/score").raise_for_status()
        return session_id

    def scored(self, archetype, story=lambda session: None, **fields):
        return self.finish(self.start(**fields)["id"], archetype, story)

    def add(self, score, **changes):
        return add_copies(self.server, self._model, ["Candidate"], **{"kind": "remote", "haci_score": score} | changes)[
            0
        ]

    def decide(self, session_id, decision, reviewer="admin"):
        row = {"session_id": session_id, "reviewer": reviewer, "decision": decision, "note": "", "decided_at": now()}
        with self.server.installation.db.write() as connection:
            connection.execute(insert(decisions), row | {"current": True})
        return session_id

    def add_decided(self, outcomes=AGREEING, reviewer="admin"):
        return [self.decide(self.add(score), decision, reviewer) for score, decision in outcomes]

    def read(self, function, *arguments):
        with self.server.installation.db.read() as connection:
            return function(connection, *arguments)

    def known_to(self, viewer=OWNER):
        return self.read(decided, viewer, self.read(get_cohort, self.id))

    def seen(self):
        return digest(bands.basis_of(self.read(get_cohort, self.id), self.known_to().outcomes))

    def review(self, high, medium, seen=None):
        bands.review_bands(self.server.installation, OWNER, self.id, bands.Proposal(high, medium, seen or self.seen()))
        return digest(self.read(bands.waiting_review, self.id))

    def freeze(self, review_seen, actor=OWNER):
        return bands.freeze_bands(self.server.installation, actor, self.id, review_seen)
