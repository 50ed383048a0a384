from hypothesis import given
from hypothesis import strategies as st

from workprint.recorder.desktop.apps import App
from workprint.recorder.desktop.presence import Presence

EDITOR, SWITCHER = App("editor", "Code", True), App("other", "explorer", False)


class FakeDesktop:
    """A person at a machine whose idle time counts sleep, as on Windows and macOS."""

    def __init__(self, idle=0):
        self.events, self.now, self.idle = [], 0, idle
        self.presence = Presence(self, self.now)

    def emit(self, event_type, payload):
        self.events.append((event_type, payload.idle_seconds or payload.seconds or payload.app_name))

    def rests(self, seconds, app=None):
        for _ in range(seconds):
            self.sleeps(1).presence.sample(self.now, app, self.idle)
        return self

    def sleeps(self, seconds):
        self.now, self.idle = self.now + seconds, self.idle + seconds
        return self

    def types(self):
        self.idle = 0
        return self.rests(1)


def test_a_long_pause_is_reported_once_when_it_ends():
    assert FakeDesktop().rests(40).types().rests(299).types().events == [("os.idle", 300)]


def test_sleep_is_neither_work_nor_idle_time():
    assert FakeDesktop().rests(5).sleeps(2400).rests(5).types().events == [("os.suspended", 2401)]


def test_idle_time_before_a_sleep_is_kept():
    assert FakeDesktop().rests(90).sleeps(2400).rests(5).types().events == [("os.suspended", 2401), ("os.idle", 90)]


def test_idle_time_from_before_the_session_is_not_counted():
    assert FakeDesktop(idle=3600).rests(5).types().events == []


def test_a_task_switcher_that_flashes_by_is_no_change_of_focus():
    desktop = FakeDesktop().rests(3, EDITOR).rests(1, SWITCHER).rests(1).rests(3, EDITOR)
    assert desktop.events == [("os.focus.changed", "Code")]


@given(st.lists(st.tuples(st.integers(0, 150), st.sampled_from([0, 30, 4000]), st.booleans()), max_size=8))
def test_idle_time_and_sleep_never_add_up_to_more_than_has_passed(steps):
    desktop = FakeDesktop(idle=500)
    for rest, sleep, types in steps:
        desktop.rests(rest).sleeps(sleep).rests(1)
        if types:
            desktop.types()
    desktop.presence.end_idle()
    assert sum(seconds for _, seconds in desktop.events) <= desktop.now
