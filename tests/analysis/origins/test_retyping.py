import random

import pytest

from tests.support.origins import COUNT_WORDS, MERGE, answer, origins, replayed
from workprint.evaluation import disguises
from workprint.synthetic.builder import SessionBuilder


def asked():
    return SessionBuilder().asks("How?", answer(MERGE))


@pytest.mark.parametrize("chunk", [1, 30])
def test_a_retyped_answer_is_the_ais(chunk):
    session = asked().types("import sys\n").types(MERGE, chunk=chunk)
    found = origins(session)
    assert found["ai retyped"].endswith(MERGE[30:]) and found["typed"].startswith("import sys\n")
    [taken_text] = replayed(session).taken_texts
    assert (taken_text.response_id, taken_text.surviving, taken_text.position < taken_text.last_position) == (
        "response-1",
        taken_text.chars,
        True,
    )


def test_slips_do_not_hide_it():
    typed = MERGE.replace("sorted", "sotred").replace("def ", "deff ").replace("end])", "ennd])")
    assert origins(asked().types(typed)) == {"ai retyped": typed}


def test_with_every_name_changed_and_no_comments_it_is_probable():
    typed = disguises.renamed(disguises.uncommented(MERGE), random.Random(1))
    assert origins(asked().types(typed)) == {"probable ai retyped": typed}


def test_what_was_typed_before_the_answer_is_not_retyped():
    assert origins(SessionBuilder().types(MERGE).asks("Good?", answer(MERGE))) == {"typed": MERGE}


def test_typing_ones_own_code_again_after_the_ai_echoed_it_is_not_retyping():
    session = SessionBuilder().types(MERGE).asks("Good?", answer(MERGE)).deletes(MERGE).types(MERGE)
    assert origins(session) == {"typed": MERGE}


def test_idioms_are_not_retyping():
    idioms = "for i in range(len(items)):\n    print(items[i])\n", 'if __name__ == "__main__":\n    main()\n'
    session = SessionBuilder().asks("How?", answer(idioms[0] + MERGE + idioms[1])).types("".join(idioms))
    assert list(origins(session)) == ["typed"]


def test_another_solution_to_the_same_task_is_not_retyping():
    own = """\
def merge(spans):
    out = []
    for low, high in sorted(spans):
        if not out or out[-1][1] < low:
            out.append([low, high])
        out[-1][1] = max(high, out[-1][1])
    return out
"""
    assert origins(asked().types(own)) == {"typed": own}


def test_a_short_function_worked_out_piece_by_piece_is_not_retyping_though_it_ends_up_the_same():
    session = SessionBuilder().asks("How?", answer(COUNT_WORDS))
    head, empty, loop, count, result = COUNT_WORDS.splitlines(True)
    session.types(head + result).moves_after(head).types(loop + count).moves_after(head).types(empty)
    assert origins(session) == {"typed": COUNT_WORDS}


def test_a_fix_is_rework_but_a_new_name_a_comment_and_indentation_are_not():
    session = asked().pastes(MERGE).replaces("merge", "combine").moves_after("= []").types("  # the result")
    found = replayed(session.moves_after("[start, end])\n").types("    "))
    assert found.taken_texts[0].reworked == 0
    assert [segment.cosmetic for segment in found.files["main.py"].segments if segment.origin == "typed"] == [True] * 2

    found = replayed(asked().pastes(MERGE).replaces("<=", "<").replaces("max", "min"))
    assert found.taken_texts[0].reworked == len("<min")
    assert all(segment.reworked == (segment.origin == "ai") for segment in found.files["main.py"].segments)
