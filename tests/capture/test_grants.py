from uuid import uuid4

import msgspec
import pytest

from tests.support.capture_faults import OTHER_RUN, RUN
from workprint.capture.local import issue_grant, local_access, own_contract, own_key, own_machine
from workprint.capture.pins import build_contract
from workprint.contract.errors import BadInput, Forbidden, NotFound


def test_a_grant_cannot_be_moved_to_another_run(data):
    grant = issue_grant(data, RUN)
    grant.write_text(grant.read_text().replace(RUN, OTHER_RUN))
    with pytest.raises(Forbidden, match="edited"):
        local_access(data)


def test_a_grant_for_a_vm_is_good_for_that_vm_only(data):
    vm = uuid4()
    issue_grant(data, RUN, machine=vm)
    assert local_access(data, machine=vm).run_id == RUN
    with pytest.raises(Forbidden, match="another machine"):
        local_access(data)


def test_a_grant_from_elsewhere_needs_its_issuers_key(data, tmp_path):
    grant, key = issue_grant(tmp_path / "elsewhere", RUN), own_key(tmp_path / "elsewhere")
    assert local_access(data, grant=grant, issuer=key.public, machine=own_machine(key)).run_id == RUN
    with pytest.raises(Forbidden, match="another key"):
        local_access(data, grant=grant, machine=own_machine(key))


@pytest.mark.parametrize("before", [{"activation": "local-candidate-only"}, {"workloads": ("labview-launch",)}])
def test_a_pin_cannot_be_widened_under_its_grant(data, before):
    issue_grant(data, RUN, build_contract(msgspec.structs.replace(own_contract().pin, **before)))
    with pytest.raises(Forbidden, match="another pin"):
        local_access(data)


def test_a_missing_or_mistyped_run_says_what_to_do(data):
    with pytest.raises(NotFound, match="capture record"):
        local_access(data)
    with pytest.raises(NotFound, match="capture grant"):
        local_access(data, RUN)
    with pytest.raises(BadInput, match="not a run id"):
        local_access(data, "../grant-key")


def test_another_makers_server_gets_none_of_our_environment(data, monkeypatch):
    monkeypatch.setenv("WORKPRINT_OPENAI_API_KEY", "secret")
    issue_grant(data, RUN)
    assert list(local_access(data, command=["their-server"]).environment) == ["WORKPRINT_DATA"]


def test_the_key_and_the_pictures_are_closed_to_other_accounts(data):
    own_key(data)
    issue_grant(data, RUN)
    assert [(data / folder).stat().st_mode & 0o077 for folder in ("keys", "capture")] == [0, 0]
