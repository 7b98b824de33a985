import sqlite3

import pytest

from lorelingo import Glossary, LorelingoError, Term
from lorelingo.project.store import Query
from lorelingo.project.units import HUMAN, TRANSITIONS, Event, Origin, State, Unit
from tests.support.desk import Backwards, table

ROWS = [(f"k{n}", f"Take {{0}} gold, {n}%.", "Nimm {0}." * (n % 2)) for n in range(20)]


@pytest.fixture
def project(desk):
    desk.translator = Backwards(glossary=Glossary([Term("silver", "Silber", ("Silberling",), note="money")]))
    desk.fill("a.csv", table([("id", "en", "de"), *ROWS]))
    with desk.job.project() as project:
        yield project


def keys(units):
    return [unit.key for unit in units]


def test_queries_are_paged(project):
    drafts = Query(states=[State.DRAFT])
    assert (project.count(), project.count(drafts), project.count(Query(file="other.csv"))) == (20, 10, 0)
    assert keys(project.units(drafts, offset=2, limit=3)) == ["k4", "k6", "k8"]
    assert keys(project.units(Query(search="GOLD, 7%"))) == ["k7"] and not project.units(Query(search="gold_"))


def test_one_row_is_written_checked_and_reaches_the_output(project, desk):
    first, _, third = project.units(limit=3)
    assert project.correct(first.id, "Nimm {0} Gold.", first.revision).state is State.EDITED
    assert project.correct(third.id, "Nimm Gold.", third.revision).state is State.DRAFT
    assert keys(project.units(Query(flag="broken_markup"))) == keys(project.units(order="doubt", limit=1)) == ["k2"]
    assert "Nimm {0} Gold." in desk.fill()
    assert project.revert(first.id).text == first.text and "Gold." not in desk.fill()
    assert [change.event for change in project.history(project.unit(first.id))] == ["draft", "edit", "revert", "draft"]


def test_a_write_from_an_outdated_view_shows_both_texts(project):
    [unit] = project.units(limit=1)
    project.correct(unit.id, "Eins {0}", unit.revision)
    unit = project.correct(unit.id, "Zwei {0}", unit.revision)
    assert (unit.text, unit.flags, unit.asides[0].text) == ("Zwei {0}", ["conflict"], "Eins {0}")
    assert project.correct(unit.id, "Drei {0}", unit.revision).flags == []


def test_a_write_during_a_run_is_not_drafted_over(project, desk):
    desk.translator = Backwards(stamp="another model", render=str.upper)
    next(steps := desk.start())
    project.correct((unit := project.units(limit=1)[0]).id, "Meins {0}", unit.revision)
    list(steps)
    assert "Meins {0}" in desk.text() and "TAKE {0} GOLD, 2%." in desk.text()


def test_a_blank_correction_is_refused(project):
    with pytest.raises(LorelingoError, match="some text"):
        project.correct(1, " ", 0)


@pytest.mark.parametrize("statement", ["DELETE FROM history", "UPDATE history SET text = ''"])
def test_the_history_only_grows(project, statement):
    with pytest.raises(sqlite3.IntegrityError, match="only grows"):
        project.execute(statement)


def test_a_translation_that_the_input_replaces_enters_the_history(project, desk):
    desk.fill(content=desk.input.read_text().replace("Nimm", "Hol"))
    assert [change.text for change in project.history(project.units(limit=2)[1])] == ["Nimm {0}.", "Hol {0}."]


def test_the_projects_own_terms_go_first_in_every_run(project, desk):
    project.put_term(Term("gold", "Geld"))
    project.put_term(Term("gold", "Gulden"))
    assert project.terms() == [Term("gold", "Gulden"), *desk.translator.glossary] and "Gulden" in desk.fill()
    project.remove_term("gold")
    assert "Gulden" not in desk.fill()


def test_only_a_person_or_the_input_makes_a_text_human():
    assert {event for event, (_, state) in TRANSITIONS.items() if state in HUMAN} == {"supply", "edit", "approve"}
    with pytest.raises(ValueError, match="edited cannot draft"):
        Unit("", "", "", 0, state=State.EDITED).apply(Event.DRAFT, Origin.MODEL, "x")
