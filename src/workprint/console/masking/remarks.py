"""Masks what reviewers and admins wrote, which may name any candidate."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select, union

from workprint.console.masking.text import MASK, NameMask, fold, folded_words, has_no_case, name_parts
from workprint.contract.sessions import Session
from workprint.store.database import Database
from workprint.store.tables.hiring import invitations
from workprint.store.tables.sessions import sessions

_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_TOKEN = re.compile(rf"{MASK}+|\w+|.", re.DOTALL)
_EVERY_NAME = union(
    select(sessions.c.candidate_id).where(sessions.c.kind != "synthetic"), select(invitations.c.candidate)
)


@dataclass
class RemarkMask:
    """Masks any candidate's name in a remark. The names are loaded from the database on first use."""

    database: Database

    def __call__(self, session: Session, remark: str) -> str:
        if not remark:
            return remark
        words = {*folded_words(remark), *(part for part in self._caseless_parts if part in remark)}
        mentioned = sorted(part for word in words for part in self._parts.get(word, ()))
        remark = _ADDRESS.sub(lambda found: MASK * len(found[0]), remark)
        return NameMask([session.candidate_id, *mentioned])(remark)

    def restore(self, session: Session, edited: str, original: str) -> str:
        """Puts the names back into a remark that its writer saw masked and may then have edited."""
        from rapidfuzz.distance import Indel

        if MASK not in edited:
            return edited
        shown, tokens = list(_TOKEN.finditer(self(session, original))), _TOKEN.findall(edited)
        for kept in Indel.opcodes([token[0] for token in shown], tokens).as_matching_blocks():
            for step in range(kept.size):
                tokens[kept.b + step] = original[slice(*shown[kept.a + step].span())]
        return "".join(tokens)

    @cached_property
    def _parts(self) -> dict[str, set[str]]:
        """Every part of every candidate's name, keyed by its lower-case form without accents."""
        with self.database.read() as connection:
            parts = {part for name in connection.scalars(_EVERY_NAME) for part in name_parts(name)}
        by_folded = defaultdict(set)
        for part in parts:
            by_folded[fold(part)].add(part)
        return by_folded

    @cached_property
    def _caseless_parts(self) -> list[str]:
        return [part for part in self._parts if has_no_case(part)]
