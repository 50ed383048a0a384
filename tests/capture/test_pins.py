import codecs
import hashlib
import json

import msgspec
import pytest

from workprint.capture.local import own_contract
from workprint.capture.pins import RESOURCES, Tool, digest, load_contract
from workprint.contract.errors import BadInput


def tool(name, **schema):
    return {"name": name, "effect": "read-only", "inputSchema": {"type": "object", **schema}}


BASE = {
    "schema": "example@1",
    "source": {"serverVersion": "older"},
    "toolGroups": {
        "core": {"required": True, "tools": [tool("look")]},
        "extra": {"required": False, "tools": [tool("plan"), tool("sum")]},
    },
}
SOURCE = {"repository": "é/x", "revision": "a" * 40, "serverName": "x", "serverVersion": "2", "protocolVersion": "p"}
PIN = {
    "schema": "projectbuddy/active-capture-pin@1",
    "activation": "local-candidate-only",
    "baseContractSha256": digest(BASE),
    "source": SOURCE,
    "captureResources": RESOURCES,
}


@pytest.fixture
def load(tmp_path):
    def loaded(pin=PIN, base=BASE):
        for name, content in (("pin", pin), ("base", base)):
            (tmp_path / name).write_bytes(
                codecs.BOM_UTF8 + json.dumps(content, indent=2).replace("\n", "\r\n").encode()
            )
        return load_contract(tmp_path / "pin", tmp_path / "base" if base else None)

    return loaded


def test_a_digest_is_over_sorted_compact_unescaped_json():
    assert digest({"b": [1, True], "a": "é"}) == hashlib.sha256('{"a":"é","b":[1,true]}'.encode()).hexdigest()


def test_the_contract_digest_takes_the_pins_source_and_resources(load):
    contract = load()
    assert contract.sha256 == digest({**BASE, "source": SOURCE, "captureResources": RESOURCES})
    assert "desktop-capture" not in contract.pin.workloads


def test_our_printed_pin_loads_without_a_contract_file(load):
    assert load(msgspec.to_builtins(own_contract().pin), None) == own_contract()


@pytest.mark.parametrize(
    ("pin", "base", "problem"),
    [
        (PIN, None, "--contract"),
        (PIN, {**BASE, "schema": "example@2"}, "another base contract"),
        ({**PIN, "captureResources": {**RESOURCES, "maxBatchSize": 13}}, BASE, "another protocol version"),
        ({**PIN, "activation": "yes"}, BASE, "activation"),
        ({**PIN, "workload": "desktop-capture"}, BASE, "unknown field `workload`"),
    ],
)
def test_a_pin_that_does_not_fit_says_why(load, pin, base, problem):
    with pytest.raises(BadInput, match=problem):
        load(pin, base)


@pytest.mark.parametrize(
    ("tools", "allowed"),
    [
        ([tool("look")], True),
        ([tool("sum"), tool("look"), tool("plan")], True),
        ([], False),
        ([tool("look"), tool("plan")], False),
        ([tool("look"), tool("look")], False),
        ([tool("look"), tool("erase")], False),
        ([tool("look", required=["path"])], False),
    ],
)
def test_an_optional_group_of_tools_comes_whole_or_not_at_all(load, tools, allowed):
    assert load().allows(msgspec.convert(tools, list[Tool])) == allowed
