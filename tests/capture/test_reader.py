"""The consumer against a server, in another process, that misbehaves."""

import hashlib
import logging
import signal
import subprocess
import sys

import msgspec
import psutil
import pytest

from tests.support.capture_faults import PATH_CANARY, RUN, SECRET_CANARY, tiny_png
from tests.support.capture_server import REASONS
from tests.support.parts import eventually
from workprint.capture.local import issue_grant, local_access, own_contract
from workprint.capture.pins import build_contract
from workprint.capture.reader import Reader
from workprint.capture.receipts import INCOMPLETE, REJECTED


def read(access, **options):
    with Reader(access, **options) as reader:
        return reader.wait(60)


def pinned(**changes):
    return build_contract(msgspec.structs.replace(own_contract().pin, **changes))


def left_running(server_log):
    return [p for p in psutil.process_iter(["cmdline"]) if str(server_log) in (p.info["cmdline"] or ())]


def assert_no_canary(text):
    assert PATH_CANARY not in text
    assert SECRET_CANARY not in text


def test_an_honest_stopped_run_is_final_and_only_read(faulty, server_log):
    frames, samples = [], []
    receipt = read(faulty("none"), on_frame=frames.append, on_sample=samples.append)

    images = [tiny_png(shade) for shade in range(3)]
    assert [frame.png for frame in frames] == images
    assert [sample.sequence for sample in samples] == [1, 2, 3]
    assert (receipt.final, receipt.production, receipt.frames, receipt.samples) == (True, True, 3, 3)
    digests = b"".join(hashlib.sha256(png).digest() for png in images)
    assert receipt.evidence_sha256 == hashlib.sha256(digests).hexdigest()
    assert {"server_name", "server_version", "protocol_version", "run_id"} <= set(receipt.checked)
    assert set(receipt.asserted) == {"repository", "revision", "machine"}
    assert_no_canary(repr(receipt))
    asked = server_log.read_text().split()
    assert asked == ["initialize", "notifications/initialized", "tools/list", *["resources/read"] * 5]


@pytest.mark.parametrize("fault", REASONS)
def test_each_fault_is_refused_by_name_and_quotes_nothing(fault, faulty, caplog, capfd, server_log):
    caplog.set_level(logging.DEBUG)
    with Reader(faulty(fault)) as reader:
        receipt = reader.wait(60)
        assert reader.newest() is None

    assert receipt.reason == REASONS[fault]
    assert receipt.outcome == ("rejected" if receipt.reason in REJECTED else "incomplete")
    assert not receipt.final and not receipt.production
    assert_no_canary(repr(receipt) + caplog.text + repr(capfd.readouterr()))
    assert "tools/call" not in server_log.read_text()


def test_every_reason_has_a_test():
    tested_below = {"timeout", "stalled", "cancelled", "workload_not_allowed"}
    assert set(REASONS.values()) | tested_below == {*REJECTED, *INCOMPLETE}


def test_a_drifted_server_is_never_asked_for_evidence(faulty, server_log):
    receipt = read(faulty("other version"))
    assert "resources/read" not in server_log.read_text()
    assert "server_version" not in receipt.checked


def test_nothing_is_admitted_from_a_batch_with_a_gap(faulty):
    frames = []
    assert read(faulty("declared gap"), on_frame=frames.append).frames == 0
    assert frames == []


def test_a_desktop_is_admitted_only_if_the_pin_asks(faulty):
    assert read(faulty("none", pinned(workloads=("labview-launch",)))).reason == "workload_not_allowed"


def test_a_candidate_pin_never_gives_production_evidence(faulty):
    receipt = read(faulty("none", pinned(activation="local-candidate-only")))
    assert receipt.final and not receipt.production


@pytest.mark.parametrize("state", ["capturing", "finalizing"])
def test_a_run_that_has_not_stopped_is_never_final(state, faulty):
    with Reader(faulty(f"stays {state}")) as reader:
        assert reader.newest(timeout=60).sequence == 3
        with pytest.raises(TimeoutError):
            reader.wait(0.1)
    assert (reader.receipt.reason, reader.receipt.state, reader.receipt.final) == ("cancelled", state, False)


def test_a_run_that_goes_silent_is_given_up(faulty):
    assert read(faulty("stays capturing"), deadline=1).reason == "stalled"


@pytest.mark.parametrize("fault", ["hangs", "chatters"])
def test_a_server_that_does_not_answer_is_ended_with_its_children(fault, faulty, server_log):
    assert read(faulty(fault), deadline=1).reason == "timeout"
    eventually(lambda: not left_running(server_log))


def test_cancelling_in_the_middle_of_a_read_leaves_nothing_running(faulty, server_log):
    with Reader(faulty("hangs"), deadline=600) as reader:
        eventually(lambda: "hanging" in server_log.read_text())
        assert len(left_running(server_log)) == 2
    assert reader.receipt.reason == "cancelled"
    eventually(lambda: not left_running(server_log))


def test_a_command_that_does_not_exist_is_incomplete(data):
    issue_grant(data, RUN)
    assert read(local_access(data, command=[str(data / "no-such-server")])).reason == "disconnected"


def test_a_listener_that_fails_is_not_mistaken_for_the_server(faulty):
    def full_disk(frame):
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        read(faulty("none"), on_frame=full_disk)


def test_the_command_line_ends_the_server_on_a_signal_and_quotes_nothing(data, faulty_command, server_log):
    issue_grant(data, RUN)
    command = [sys.executable, "-m", "workprint", "capture", "read", "--deadline", "600", "--"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command + faulty_command("hangs"), **pipes) as consumer:
        eventually(lambda: server_log.exists() and "hanging" in server_log.read_text())
        consumer.send_signal(signal.SIGTERM)
        printed = consumer.communicate(timeout=60)[0]
    assert consumer.returncode == 1
    assert "incomplete (cancelled)" in printed and "Traceback" not in printed
    assert_no_canary(printed)
    eventually(lambda: not left_running(server_log))
