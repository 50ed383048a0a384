import json
import os
import subprocess
import sys
from pathlib import Path

from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.brief import CODE


def score(*arguments):
    command = [sys.executable, "-m", "workprint", "score", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_scores_a_file_with_no_server_and_no_data_folder(tmp_path):
    file = tmp_path / "séance 1.json"
    file.write_text(json.dumps(SessionBuilder().types(CODE).saves().tests().session_file()))
    assert json.loads(score(file, "--json").stdout)["haci_score"] == 100
    assert not Path(os.environ["WORKPRINT_DATA"]).exists()


def test_the_summary_names_what_is_wrong_and_keeps_control_characters_out(tmp_path):
    session = (
        SessionBuilder("a\x1b[2Jb", allowed_sites=[], required_streams=["ai"]).types(CODE).visits("https://x.example/")
    )
    content = session.session_file()
    content["events"] = [event for event in content["events"] if event["event_id"] != "ide-9"]
    (file := tmp_path / "session.json").write_text(json.dumps(content))
    done = score(file)
    rows = {line[:19].strip(): line[19:] for line in done.stdout.splitlines()}
    assert done.returncode == 0
    assert rows["Session"] == "a [2Jb"
    assert rows["Flags"] == "missing_required_streams, sequence_gap_detected, unsupported_site_visited"
    assert (rows["Missing streams"], rows["Unsupported sites"], rows["Sequence hints"]) == (
        "ai",
        "x.example",
        "ide lacks 9",
    )
    assert "browser 2" in rows["Source mix"]
    assert "of 100" in rows["HACI"]
    assert "confidence" in rows["Archetype"]


def test_a_bad_file_gets_one_line_and_status_one(tmp_path):
    (file := tmp_path / "session.json").write_text('{"events": [{"event_id": "e1"}]}')
    for done, words in ((score(file), "'e1'"), (score(tmp_path / "absent.json"), "absent.json")):
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
        assert words in done.stderr
