"""The demo, as a new user runs it."""
from support.duckdb import Duck


def test_the_demo_shows_sql_rows_charts_and_a_refusal(sluice):
    sluice.write("sluice.yaml", "guard: {tables: [other]}")
    out = sluice.run("demo").stdout
    places = [out.index(text) for text in
              ("SELECT p.category", "Electronics", "█", "┤", "DELETE FROM", "Refused")]
    assert places == sorted(places) and "\x1b" not in out
    assert max(len(line) for line in out.splitlines() if str(sluice.home) not in line) <= 80
    assert sluice.run("demo").stdout == out
    assert [path.name for path in sluice.cwd.iterdir()] == ["sluice.yaml"]


def test_what_is_refused_changes_nothing(sluice):
    answers = sluice.json("demo", "--db", "shop.duckdb")["answers"]
    assert [answer.get("rule") for answer in answers] == [None, None, "not_a_query", "cost_cap"]
    with Duck(sluice.cwd / "shop.duckdb") as duck:
        assert duck.run("SELECT count(*) FROM orders") == [["6000"]]
