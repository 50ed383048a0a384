import random

from hypothesis import given
from hypothesis import strategies as st

from workprint.analysis.origins.characters import id_array
from workprint.analysis.origins.passages import IncomingText, Passage
from workprint.analysis.origins.text_index import TextIndex


@given(st.integers())
def test_a_fragment_is_found_in_the_latest_version_of_a_block_that_held_it(seed):
    chance, memory, versions = random.Random(seed), TextIndex(), []
    text = "".join(chance.choices("abc", k=600))
    for number in range(12):
        at = chance.randrange(len(text))
        text = text[:at] + "".join(chance.choices("abc", k=chance.randrange(30))) + text[at + chance.randrange(30) :]
        versions.append(text)
        memory.remember(Passage(text, id_array([number]) * len(text)))
        for _ in range(chance.randrange(3)):
            memory.remember(Passage("xyz", id_array([99]) * 3))
    for _ in range(50):
        version = chance.choice(versions)
        fragment = version[chance.randrange(len(version)) :][: chance.choice([9, 63, 64, 65, 200])]
        latest = max(number for number, text in enumerate(versions) if fragment in text)
        assert list(memory.find(IncomingText(fragment))) == [latest] * len(fragment)
