import csv
import io
import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workprint.contract.errors import BadInput
from workprint.hiring.invitations.lifecycle import InvitationLink, InviteeDetails
from workprint.hiring.invitations.roster import links_csv, read_roster

CLEAN = "name,email,extra minutes\nZoë Müller,zoe@example.com,15\nAna O’Neil,ana@example.com,\n"
PEOPLE = [InviteeDetails("Zoë Müller", "zoe@example.com", 15), InviteeDetails("Ana O’Neil", "ana@example.com")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").replace(",", " , ").encode(),
        (CLEAN + "Total,,15\n").encode(),
        CLEAN.replace("15", "1.5E+01").replace(",\n", ",0E+00\n").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("15", "15,00")).encode(),
        ("Spring round, 2026\n\n" + CLEAN.replace("\n", ",,\n,,,,\n")).encode(),
        "First Name,Last Name,School,E-mail Address,Extra time (%)\nZoë,Müller,X,zoe@example.com,25\n"
        "Ana,O’Neil,Y,mailto:ana@example.com,N/A".encode(),
        "Email,Accommodation\nZoë Müller <zoe@example.com>,0.25 h\nAna O’Neil <ana@example.com>".encode(),
        "Name,Surname,Work Email,Added time\nZoë,Müller,zoe@example.com,1.25x\nAna,O’Neil,ana@example.com,0".encode(),
        "Name,Surname,Contact,Time multiplier\nZoë Müller,Müller,zoe@example.com,1.25\n"
        "Ana O’Neil,O’Neil,ana@example.com,1".encode(),
        "Recruiter email,Name,Given name(s),Work email,Email,Email sent,Extended time\n"
        "r@example.com,Müller,Zoë,old@example.com,zoe@example.com,yes,25%\n"
        "r@example.com,O’Neil,Ana,ana@example.com,,no,".encode(),
        "Candidate,extra_minutes\nZoë Müller <zoe@example.com>,15\nAna O’Neil <ana@example.com>,".encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(saved):
    assert read_roster(saved, 60).invitees == PEOPLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Zoë,zoe@example.com\n", "needs a header row"),
        ("name,email\n", "nobody under it"),
        (CLEAN + "Zoe M,ZOE@example.com,\n", "Lines 2 and 4 are both for"),
        (CLEAN + "Bo,bo at example.com,\n", "Line 4: 'bo at example.com' is not one email address"),
        (CLEAN + "Bo,bo@example.com,1.5\n", "Line 4: Extra time '1.5' is not clear"),
        (CLEAN + "Bo,bo@example.com,yes\n", "Line 4: Extra time 'yes' is not clear"),
        ("name\nMüller, Zoë\n", "needs a header row|more cells than the header"),
        ("name,email\nMüller, Zoë,zoe@example.com\n", "Line 2 has more cells than the header"),
        ('email,name\na@example.com,"Ana\nb@example.com,Bo\n', "Line 2 cannot be read"),
        ('name\n"Ana\nBo\n', "Line 2 cannot be read"),
        ('name\n"Ana\nBo"\n', "Line 2: the name runs on"),
        ('name,email,notes\nAna,a@example.com,"\nBo,b@example.com,"\n', "Line 2 cannot be read"),
        ("name,Accommodation\nBo,1\n", "Line 2: Extra time '1' is not clear"),
        ("name,Extra time\nBo,125%\n", "a share is what is added"),
        ("name,Extra time (%)\nBo,0.25\n", "a share is what is added"),
        ("name,Extra time\nBo,2 days\n", "is not clear"),
        ("name,Exam time\nBo,+25%\n", "may be extra time"),
        ("name,needs extension\nBo,15\n", "may be extra time"),
        (CLEAN + "\x1b[32mBo,bo@example.com,\n", "Line 4: The name .* control character"),
        (CLEAN + "Exported on Monday\n", "Line 4"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(text, message):
    with pytest.raises(BadInput, match=message):
        read_roster(text.encode(), 60)


@pytest.mark.parametrize(
    ("name", "people", "left_out"),
    [
        ("added-time", [InviteeDetails("Candidate One", "a@example.com", 15)], []),
        ("work-email", [InviteeDetails("Candidate One", "a@example.com")], []),
        ("ats-notes-last", [InviteeDetails("Candidate One", "a@example.com")], ["Notes"]),
        (
            "name-plus-surname",
            [InviteeDetails("Candidate One", "a@example.com"), InviteeDetails("Candidate Two", "b@example.com")],
            [],
        ),
    ],
)
def test_nothing_about_a_person_is_dropped(shared, name, people, left_out):
    roster = read_roster((shared / f"cases/rosters/{name}.csv").read_bytes(), 60)
    assert (roster.invitees, roster.left_out) == (people, left_out)


def test_a_bare_two_is_not_taken_for_minutes(shared):
    with pytest.raises(BadInput, match=r"Line 2: .*minutes.*double time"):
        read_roster((shared / "cases/rosters/factor-2.csv").read_bytes(), 60)


def test_a_note_that_asks_for_extra_time_is_pointed_out():
    roster = read_roster(b"name,Notes,\nBo,needs 25% extra time,x\nAl,strong on SQL,\n", 60)
    assert roster.warnings == ["Line 2: Bo gets no extra time, but 'Notes' says 'needs 25% extra time'."]
    assert roster.left_out == ["Notes", "Column 3"]


@pytest.mark.parametrize(("name", "encoding"), [("Łukasz", "cp1250"), ("Иван", "cp1251"), ("Müller", "mac_roman")])
def test_a_name_in_another_code_page_is_refused_and_not_garbled(name, encoding):
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        read_roster(f"name\n{name}\n".encode(encoding), 60)


def test_excels_plain_csv_is_read_and_the_assumption_is_pointed_out():
    roster = read_roster("name\r\nJosé García\r\nSøren O’Brien\r\n".encode("cp1252"), 60)
    assert [one.candidate for one in roster.invitees] == ["José García", "Søren O’Brien"]
    assert "not UTF-8" in roster.warnings[0]


@given(st.text(st.characters(categories=["Ll", "Lu", "Lo"]), min_size=1), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_never_taken_for_an_older_code_page(name, encoding):
    roster = read_roster(f"name,email\nA{name},a@example.com\n".encode(encoding), 60)
    assert (roster.invitees[0].candidate, roster.warnings) == (unicodedata.normalize("NFC", f"A{name}"), [])


@given(
    st.lists(st.text("abcé李\"',;#| ", min_size=1).map(lambda name: " ".join(name.split())).filter(bool), min_size=1)
)
def test_any_names_survive_a_spreadsheet(names):
    written = io.StringIO()
    csv.writer(written).writerows([["name", "email"], *([name, f"{n}@example.com"] for n, name in enumerate(names))])
    assert [each.candidate for each in read_roster(written.getvalue().encode(), 60).invitees] == names


def test_a_name_is_no_formula_in_the_links_that_come_back():
    link = InvitationLink("1", "=1+1", "+x@example.com", 60, datetime(2026, 3, 1, tzinfo=UTC), "https://a/invite/b")
    assert links_csv([link]).splitlines()[1] == "'=1+1,'+x@example.com,60,2026-03-01 00:00 UTC,https://a/invite/b"
