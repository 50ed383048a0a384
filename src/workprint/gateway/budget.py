"""Holds a session to its token budget, whichever nodes serve it.

Before a request is forwarded, the most that it can cost is charged, and its output is limited to fit. Afterwards the
charge is settled to what it did cost. If a node dies in between, the charge stands, since the provider may bill it all.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, delete, func, insert, select, update

from workprint.contract.errors import BadInput, Forbidden, TooFast
from workprint.gateway.errors import SESSION_ENDED, OverBudget
from workprint.gateway.input_size import CountedInput, InputSize
from workprint.gateway.output_limit import MIN_OUTPUT_TOKENS, OutputRequest
from workprint.store.database import Database
from workprint.store.schema import now
from workprint.store.tables.gateway import ai_charges
from workprint.store.tables.hiring import invitations
from workprint.store.tables.sessions import sessions

# Input is reserved at its upper bound, which is seldom reached. Letting that go over the budget by this share lets a
# session use its last tokens. It is also the most by which a budget can be overspent.
INPUT_MARGIN = 0.08
# Enough for nearly any reply. A request waits for others to settle before it makes do with less.
AMPLE_OUTPUT_TOKENS = 8192
# An older reservation was most likely left by a node that died, so nothing waits for it to be settled.
MAX_RESERVATION_AGE = timedelta(minutes=10)
# How many of the latest requests keep their part digests: one for each conversation that may be under way.
MAX_COUNTED_INPUTS = 16

_c = ai_charges.c


@dataclass(frozen=True)
class Budget:
    tokens: int
    session_id: str
    # For a practice run. All the runs of one invitation share a budget.
    invitation_id: str | None

    @property
    def charges(self) -> ColumnElement[bool]:
        return _c.invitation_id == self.invitation_id if self.invitation_id else _c.session_id == self.session_id

    def exhausted(self, left: int) -> OverBudget:
        practice = self.invitation_id is not None
        spender = "Your practice" if practice else "This session"
        if left < MIN_OUTPUT_TOKENS:
            then = "The task itself has its own." if practice else "The rest of it works as before."
            return OverBudget(f"{spender} has used its {self.tokens:,} AI tokens. {then}")
        return OverBudget(
            f"{spender} has {left:,} of its {self.tokens:,} AI tokens left, too few for this request. "
            "A new conversation, with fewer or smaller files, needs fewer."
        )


class Balance(NamedTuple):
    left: int
    # Held by requests under way, and so not part of `left`. Most of it comes back.
    reserved: int


@dataclass(frozen=True)
class TokenRequest:
    input: InputSize
    output: OutputRequest
    previous_response_id: str | None


class Reservation(NamedTuple):
    id: int
    # Each is for one of the request's choices.
    max_input_tokens: int
    max_output_tokens: int


@dataclass(frozen=True)
class Settlement:
    reservation_id: int
    tokens: int
    # The provider's own counts, where it gave them.
    input_tokens: int | None = None
    output_tokens: int | None = None
    part_digests: bytes | None = None
    provider_response_id: str | None = None


def read_balance(connection: Connection, budget: Budget) -> Balance:
    under_way = case((_c.reserved_at > now() - MAX_RESERVATION_AGE, _c.tokens))
    charged, reserved = connection.execute(select(func.sum(_c.tokens), func.sum(under_way)).where(budget.charges)).one()
    return Balance(budget.tokens - int(charged or 0), int(reserved or 0))


def reserve(database: Database, budget: Budget, request: TokenRequest, *, can_wait: bool) -> Reservation | None:
    """None means that the caller should wait for other requests to settle, and ask again."""
    output = request.output
    with database.write() as connection:
        _lock(connection, budget)
        left, reserved = read_balance(connection, budget)
        max_input = _max_input_tokens(connection, budget, request)

        def room_in(tokens: int) -> int:
            return (
                min(tokens, tokens + int(budget.tokens * INPUT_MARGIN) - max_input * output.choices) // output.choices
            )

        room = room_in(left)
        if room_in(left + reserved) < output.min_tokens:
            raise budget.exhausted(left + reserved)
        if can_wait and reserved and room < min(output.tokens, AMPLE_OUTPUT_TOKENS):
            return None
        if room < output.min_tokens:
            raise TooFast(
                "The rest of your AI tokens are set aside for other answers. Try again when those have ended."
            )
        # Taking half leaves room for an agent's parallel requests, and limits the loss if this node dies.
        max_output = min(output.tokens, room, max(room // 2, AMPLE_OUTPUT_TOKENS))
        owner = {"invitation_id": budget.invitation_id} if budget.invitation_id else {"session_id": budget.session_id}
        charge = {**owner, "tokens": (max_input + max_output) * output.choices, "reserved_at": now()}
        charge_id = connection.execute(insert(ai_charges).returning(_c.id), charge).scalar_one()
    return Reservation(charge_id, max_input, max_output)


def settle(database: Database, settlement: Settlement) -> None:
    """Safe to repeat. Nothing happens if the charge was erased meanwhile."""
    charge = _c.id == settlement.reservation_id
    values = {name: value for name, value in vars(settlement).items() if name != "reservation_id"}
    with database.write() as connection:
        if settlement.tokens:
            connection.execute(update(ai_charges).where(charge), {**values, "reserved_at": None})
        else:
            connection.execute(delete(ai_charges).where(charge))


def _lock(connection: Connection, budget: Budget) -> None:
    """Makes the reservations of one budget take turns, on every node."""
    table = invitations if budget.invitation_id else sessions
    owner = select(table.c.id).where(table.c.id == (budget.invitation_id or budget.session_id))
    if connection.scalar(owner.with_for_update(key_share=True)) is None:
        raise Forbidden(SESSION_ENDED)


def _max_input_tokens(connection: Connection, budget: Budget, request: TokenRequest) -> int:
    counted = select(_c.id, _c.part_digests, _c.input_tokens).where(budget.charges, _c.part_digests.is_not(None))
    rows = connection.execute(counted.order_by(_c.id.desc())).all()
    if outdated := [row.id for row in rows[MAX_COUNTED_INPUTS:]]:
        connection.execute(update(ai_charges).where(_c.id.in_(outdated)).values(part_digests=None))
    if not request.previous_response_id:
        return request.input.upper_bound([CountedInput(row.part_digests, row.input_tokens) for row in rows])
    # The provider bills the earlier response, and all that led to it, as input again.
    earlier = budget.charges & (_c.provider_response_id == request.previous_response_id)
    history: int | None = connection.scalar(select(func.max(_c.input_tokens + _c.output_tokens)).where(earlier))
    if history is None:
        raise BadInput("That earlier AI answer is not one of this session's. Start a new conversation.")
    return history + request.input.upper_bound([])
