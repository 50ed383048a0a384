import asyncio
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from workprint.cli.connections import SHORT_BYTES, JoiningTransport

HEAD = b"HTTP/1.1 200 OK\r\n\r\n"


def packets(steps):
    """A step is bytes to write, "turn" or "close"."""
    sent = []

    async def play():
        wire = SimpleNamespace(write=sent.append, close=lambda: sent.append(None), is_closing=lambda: None in sent)
        transport = JoiningTransport(wire)
        for step in steps:
            if step == "turn":
                await asyncio.sleep(0)
            elif step == "close":
                transport.close()
            else:
                transport.write(step)

    asyncio.run(play())
    return sent


def test_a_short_answer_is_one_packet():
    assert packets([HEAD, b"{}"]) == [HEAD + b"{}"]


@given(st.lists(st.sampled_from([HEAD, b"", b"{}", b"x" * SHORT_BYTES, "turn"])), st.sampled_from(["turn", "close"]))
def test_every_byte_is_out_in_order_by_the_next_turn_or_the_close(steps, end):
    sent = packets([*steps, end])
    assert b"".join(filter(None, sent)) == b"".join(step for step in steps if step != "turn")
    assert (sent[-1:] == [None]) == (end == "close")
