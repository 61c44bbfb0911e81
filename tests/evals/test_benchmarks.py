"""The formats of Spider, BIRD and defog, and the reference scores on the public data."""
import csv
import io
import json

import pytest

from support.program import DATA, needs_data
from support.scripted import PETS, causes, create_sqlite, fixed_model

APOLOGY = "SELECT 'Sorry; I don''t have the data.' AS answer;"


def lay_out(sluice, folder, entries):
    for name, script in [("pets", PETS), ("none", PETS + "DELETE FROM pets")]:
        create_sqlite(sluice.cwd / f"set/{folder}/{name}/{name}.sqlite", script)
    sluice.write("set/dev.json", json.dumps(entries))


def lay_out_spider(sluice):
    lay_out(sluice, "database", [{"db_id": name, "question": "How many?", "sql": {},
                                  "query": "SELECT count(*) FROM pets"}
                                 for name in ("pets", "none", "pets")])


@pytest.mark.parametrize("text", [
    "SELECT 3\nSELECT\t0\n\n",
    "SELECT 3\tpets\r\nSELECT 0\tnone\r\n \r\n\r\n",
    json.dumps(["SELECT 3", "SELECT\n0", None]),
    json.dumps({"1": "SELECT 0\t----- bird -----\tnone", "0": "SELECT 3", "2": " "}),
])
def test_predictions_in_each_form(sluice, text):
    lay_out_spider(sluice)
    report = sluice.json("eval", "--spider", "set", "--predictions", sluice.write("p", text))
    assert (report["compare"], causes(report)) == ("spider", [None, None, "no_sql"])


@pytest.mark.parametrize("text, message", [
    ("SELECT 3\nSELECT 0\n", "2 predictions for the 3 cases"),
    ("SELECT 3\n\nSELECT 0\nSELECT 3\n", "4 predictions for the 3 cases"),
    ("SELECT 3\n".encode("utf-16"), "save the file as UTF-8"),
    ('{"0": "SELECT 3", "2": "", "3": ""}', "no SQL for the key or index 1"),
    (json.dumps(["SELECT 3\t----- bird -----\tnone"] * 3), "prediction 1: it is for the database"),
])
def test_predictions_that_do_not_fit_are_an_error(sluice, text, message):
    lay_out_spider(sluice)
    flags = ["eval", "--spider", "set", "--predictions", sluice.write("p", text)]
    assert message in sluice.run(*flags, status=2).stderr


@pytest.mark.parametrize("entry, message", [
    ({"db_id": "pets", "question": "q"}, 'entry 1 needs "question", "query"'),
    ({"db_id": "../pets", "question": "q", "query": "SELECT 1"}, "not a plain name"),
    ({"db_id": "gone", "question": "q", "query": "SELECT 1"}, "gone.sqlite"),
])
def test_a_broken_benchmark_is_an_error(sluice, entry, message):
    lay_out(sluice, "database", [entry])
    assert message in sluice.run("eval", "--spider", "set", status=2).stderr


def test_bird_gives_the_model_its_evidence(sluice):
    lay_out(sluice, "dev_databases", [{
        "question_id": 0, "db_id": "pets", "question": "Which kinds?", "difficulty": "simple",
        "evidence": "kinds are species", "SQL": "SELECT `kind` FROM pets"}])
    model = fixed_model(sluice, "SELECT DISTINCT kind FROM pets")
    report = sluice.json("eval", "--bird", "set", "--model", model)
    assert report["categories"] == {"simple": {"scored": 1, "correct": 1}}
    assert "kinds are species" in (sluice.cwd / "prompts.txt").read_text()


def write_csv(sluice, name, rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return sluice.write(name, text.getvalue())


def defog(sluice, cases):
    create_sqlite(sluice.cwd / "pets.sqlite", PETS)
    rows = [[question, query, "pets", "group_by", hint] for question, query, hint in cases]
    header = ["question", "query", "db_name", "query_category", "instructions"]
    return ["eval", "--defog", write_csv(sluice, "q.csv", [header, *rows]), "--db", "{db}.sqlite"]


def test_defog_alternatives_and_choices(sluice):
    query = ("SELECT {name, coalesce(id, 0)}, count(*) FROM pets\nWHERE kind <> '{a;b}' "
             "GROUP BY {};SELECT 'all of them';")
    answers = {"SELECT name, 1 FROM pets": None, "SELECT 1, id, kind FROM pets": None,
               "SELECT 'all of them'": None, "SELECT kind, 1 FROM pets": "wrong_rows"}
    flags = defog(sluice, [(f"Question {i}", query, "") for i in range(len(answers))])
    results = [["pets", f"Question {i}", answer] for i, answer in enumerate(answers)]
    write_csv(sluice, "p.csv", [["db_name", "question", "generated_query"], *results[::-1]])
    assert causes(sluice.json(*flags, "--predictions", "p.csv")) == list(answers.values())


@pytest.mark.parametrize("reply, cause", [("CANNOT_ANSWER: no data", None), (APOLOGY, None),
                                          ("SELECT name FROM pets", "invented_answer")])
def test_defog_unanswerable_questions(sluice, reply, cause):
    flags = defog(sluice, [("What is art?", APOLOGY, f"If you cannot, return {APOLOGY}")])
    assert causes(sluice.json(*flags, "--model", fixed_model(sluice, reply))) == [cause]
    assert "Sorry" not in (sluice.cwd / "prompts.txt").read_text()


def test_defog_quotes_that_are_not_doubled_read_as_in_python(sluice):
    flags = defog(sluice, [])
    text = 'question,query,db_name\r\n\r\n"Is it "here" now?","SELECT ""id"" FROM pets",pets\r\n'
    sluice.write("q.csv", text)
    case, = sluice.json(*flags, "--predictions", sluice.write("p", "SELECT 1"))["cases"]
    assert [case["question"], case["golden"]] == list(csv.reader(io.StringIO(text)))[2][:2]


@pytest.mark.parametrize("rows, message", [('"q,SELECT 1,pets', "q.csv:2: a quote is never closed"),
                                           ("q,SELECT 1, 2,pets", "q.csv:2: too many fields"),
                                           ("q,SELECT 1", "question 1: it needs the columns")])
def test_a_broken_defog_file_is_an_error(sluice, rows, message):
    flags = defog(sluice, [])
    sluice.write("q.csv", f"question,query,db_name\n{rows}\n")
    assert message in sluice.run(*flags, status=2).stderr


@pytest.mark.parametrize("columns, status", [(8, 0), (9, 2)])
def test_defog_choices_are_bounded(sluice, columns, status):
    flags = defog(sluice, [("q", "SELECT {%s}" % ", ".join(map(str, range(columns))), "")])
    sluice.run(*flags, "--predictions", sluice.write("p", "SELECT 1"), status=status)


@needs_data
@pytest.mark.parametrize("name, by_spider, by_bird", [
    ("dail_sql", 808, "81.0"), ("dail_sql_voting", 814, "81.5"), ("graphix", 786, "78.5")])
def test_spider_reference_scores(sluice, name, by_spider, by_bird):
    flags = ["eval", "--spider", DATA / "spider",
             "--predictions", DATA / f"spider/predictions/{name}.txt"]
    report = sluice.json(*flags)
    assert (report["total"], report["golden_failed"], report["correct"]) == (972, 0, by_spider)
    assert f"{100 * sluice.json(*flags, '--compare', 'bird')['accuracy']:.1f}" == by_bird


@needs_data
def test_every_defog_gold_query_runs_and_matches_itself(sluice, postgres):
    for script in sorted((DATA / "defog/databases").glob("*.sql")):
        postgres.create(f"eval_{script.stem}", script.read_text())
    totals = []
    for name in ("questions_gen_postgres", "instruct_basic_postgres",
                 "instruct_advanced_postgres", "idk"):
        questions = DATA / f"defog/questions/{name}.csv"
        flags = ["eval", "--defog", questions, "--db", postgres.url("eval_{db}"), "--predictions"]
        count = len(list(csv.DictReader(io.StringIO(questions.read_text()))))
        blank = sluice.json(*flags, sluice.write("p", "\n" * count))
        own = json.dumps([case["golden"] for case in blank["cases"]])
        totals.append(sluice.json(*flags, sluice.write("p", own))["correct"])
    assert totals == [210, 40, 64, 105]
