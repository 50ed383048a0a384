import pickle

import msgspec

from workprint.analysis.score import analyse
from workprint.sessions.stateless import analyse_file
from workprint.synthetic.builder import SessionBuilder


def test_only_the_answer_leaves_the_worker(tmp_path):
    record, file = SessionBuilder().types("print(1)\n").record(), tmp_path / "session.json"
    file.write_bytes(msgspec.json.encode(record))
    received = pickle.loads(pickle.dumps(analyse_file(file)))
    assert type(received) is bytes
    assert msgspec.json.decode(received) == msgspec.json.decode(msgspec.json.encode(analyse(record)))
