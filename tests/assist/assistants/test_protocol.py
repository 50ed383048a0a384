import pytest

from workprint.assist.assistants.protocol import PROMPT, read_answer
from workprint.assist.screens import BUTTONS, NAMES


@pytest.mark.parametrize(
    "reply",
    [
        "state: Birch\naction: click East",
        "State: birch\r\nAction: Click East.\r\n",
        "**State:** Birch\n**Action:** click **East**",
        '```json\n{"state": "Birch", "action": "click East"}\n```',
        'state: Birch, action: click on the "East" button',
        "state: Birch\naction: click(East)",
        "At first I thought state: Amber, action: click North. But no.\nstate: Birch\naction: click East",
    ],
)
def test_a_reply_is_read_however_a_model_dresses_it(reply):
    assert read_answer(reply) == ("Birch", "click", "East")


@pytest.mark.parametrize("reply", ["", "I cannot see it.", "state: none\naction: wait", "action: None"])
def test_anything_else_is_no_action(reply):
    assert read_answer(reply).action is None


def test_the_prompt_favours_no_answer():
    assert not [word for word in (*NAMES, *BUTTONS) if word in PROMPT]
