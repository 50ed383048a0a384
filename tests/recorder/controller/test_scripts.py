import subprocess

from workprint.recorder.controller.folders import write_files


def test_a_tasks_script_can_be_run_on_the_candidates_machine(tmp_path):
    write_files(tmp_path, {"run_tests.sh": "#!/bin/sh\necho ran\n"})
    assert subprocess.check_output("./run_tests.sh", cwd=tmp_path, shell=True) == b"ran\n"
