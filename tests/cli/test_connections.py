from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from workprint.cli.connections import SHORT_BYTES, JoiningTransport

HEAD = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n"
STREAM_HEAD = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n"


def written(*parts):
    """The transport, and the packets that it has sent. None stands for the close."""
    sent = []
    wire = SimpleNamespace(write=sent.append, close=lambda: sent.append(None), is_closing=lambda: None in sent)
    transport = JoiningTransport(wire)
    for part in parts:
        transport.write(part)
    return transport, sent


def test_a_short_answer_is_one_packet_and_a_stream_does_not_wait():
    assert written(HEAD, b"{}", STREAM_HEAD)[1] == [HEAD + b"{}", STREAM_HEAD]


@given(st.lists(st.sampled_from([HEAD, STREAM_HEAD, b"", b"{}", b"x" * SHORT_BYTES])))
def test_every_byte_is_out_in_order_before_the_close(parts):
    transport, sent = written(*parts)
    transport.close()
    assert (b"".join(sent[:-1]), sent[-1]) == (b"".join(parts), None)


def test_an_answer_without_a_body_is_not_held_back(server):
    assert "content-length" in server.admin.head("/api/no-such-route", timeout=20).headers
