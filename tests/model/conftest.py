import pytest

from support.scripted import PETS, create_sqlite


@pytest.fixture
def ask(sluice):
    """Runs `sluice ask` on a small database."""
    database = create_sqlite(sluice.cwd / "pets.sqlite", "PRAGMA synchronous = OFF;" + PETS)

    def run(model, *args, question="How many pets?", **options):
        return sluice.run("ask", "--db", database, "--model", model, "--format", "json", *args,
                          question, **options)
    return run
