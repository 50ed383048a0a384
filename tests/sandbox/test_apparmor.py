import pytest

from workprint.cli.doctor import optional_parts
from workprint.contract.settings import load_settings
from workprint.sandbox import isolation


@pytest.mark.parametrize("restricted", [True, False])
def test_doctor_names_the_remedy_where_apparmor_stops_bubblewrap(tmp_path, monkeypatch, restricted):
    def refuses(*_, **__):
        raise isolation.SandboxUnavailable(
            "bubblewrap could not make a sandbox (bwrap: setting up uid map: Permission denied)."
        )

    (switch := tmp_path / "apparmor_restrict_unprivileged_userns").write_text(f"{restricted:d}\n")
    monkeypatch.setattr(isolation, "_APPARMOR_RESTRICTION", switch)
    monkeypatch.setattr(isolation, "run_sandboxed", refuses)
    advice = dict(optional_parts(load_settings()))["The sandbox, for hidden tests"]
    assert "uid map" in advice
    assert ("apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict" in advice) == restricted
