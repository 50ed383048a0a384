import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import event
from workprint.contract.errors import BadInput
from workprint.contract.events import Payload
from workprint.contract.reading import read_record, read_sent_events
from workprint.contract.settings import load_settings
from workprint.contract.storable import MAX_DEPTH, check_storable, read_storable_batch

EVENTS = [event("s", number, payload={"command_id": "né"}) for number in (1, 2, 3)]
LINES = "\n".join(json.dumps(each, ensure_ascii=False) for each in EVENTS)
FORMS = {
    "object": json.dumps({"session_context": {}, "events": EVENTS}, ensure_ascii=False),
    "indented object": json.dumps({"events": EVENTS}, indent=2, ensure_ascii=False),
    "array": json.dumps(EVENTS, indent=2, ensure_ascii=False),
    "lines": LINES,
}
SAVED_AS = {
    "plain": str.encode,
    "with a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "with bare carriage returns": lambda text: text.replace("\n", "\r").encode(),
    "with blank lines": lambda text: ("\r\n" + text.replace("\n", "\r\n \r\n") + "\r\n\r\n").encode(),
    "with an offset": lambda text: text.replace("T09:", "T11:").replace('Z"', '+02:00"').encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_session_file_reads_the_same_however_it_was_saved(form, saved):
    data = SAVED_AS[saved](FORMS[form])
    assert read_record(data) == read_record(FORMS["object"].encode())
    assert [each["payload"] for each in read_sent_events(data)] == [each["payload"] for each in EVENTS]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (LINES[:-20], "Line 3, the last, is cut off"),
        (FORMS["array"][:-20], "truncated"),
        (LINES.replace('"sequence_no": 2', '"sequence_no": -2'), "'ide-2' on line 2.*sequence_no"),
        (LINES.replace('"ide-2",', '"ide-2"'), "Line 2"),
        ('{"session_context": {"required_streams": ["phone"]}, "events": []}', "required_streams"),
        ('{\n "events": [\n  NaN]}', "line 3, column 3"),
        ('{"session_context": {}}', "`events`"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_is_refused_with_its_place(text, words):
    with pytest.raises(BadInput, match=words):
        read_record(text.encode())


def depth(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


tricky = st.text('[]{}"\\ é')
values = st.recursive(tricky, lambda inner: st.lists(inner) | st.dictionaries(tricky, inner), max_leaves=12)


@given(values)
def test_the_nesting_limit_counts_structure_and_never_text(value):
    def wrapped(levels):
        return b"[" * levels + json.dumps(value).encode() + b"]" * levels

    check_storable(wrapped(MAX_DEPTH - depth(value)))
    with pytest.raises(BadInput, match="nested"):
        check_storable(wrapped(MAX_DEPTH - depth(value) + 1))


@pytest.mark.parametrize("hidden", [b"[" * MAX_DEPTH + b"]" * MAX_DEPTH, b'"\xff"'], ids=["deep", "not UTF-8"])
def test_no_place_in_a_batch_can_hide_what_could_not_be_read_again(hidden):
    sent, values = event("s", 1), ("X", {"own": "X"}, [{"offset": 0, "own": "X"}])
    payloads = [{key: value} for key in ("own", *Payload.__struct_fields__) for value in values]
    extras = [{key: value} for key in ("own", "client_version", "integrity_hash", "policy_context") for value in values]
    events = [sent | extra for extra in extras] + [sent | {"payload": payload} for payload in payloads]
    for batch in [{"event": sent, "own": "X"}, *({"events": [each]} for each in events)]:
        with pytest.raises(BadInput):
            read_storable_batch(json.dumps(batch).encode().replace(b'"X"', hidden))


def test_a_setting_is_trimmed_and_an_empty_one_is_not_set():
    settings = load_settings({"WORKPRINT_OPENAI_API_KEY": " key\r\n", "WORKPRINT_DATABASE_URL": ""})
    assert (settings.openai_api_key, settings.database_url) == ("key", None)
