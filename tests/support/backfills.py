"""A project with one job, `daily`, and backfills of it that pass unless a test changes them."""
import json

JOB = {"schedule": "0 2 * * *", "timezone": "Europe/Berlin", "duration": "45m", "rewrites": "2d",
       "tables": ["orders"], "time_column": "order_date"}
OPTIONS = {"job": "daily", "from": "2026-03-01", "to": "2026-03-03", "now": "2026-06-10T12:00",
           "rollback": "file:dump.sql"}


class Backfills:
    def __init__(self, sluice):
        self.sluice = sluice
        sluice.write("dump.sql", "rows")
        self.declare()

    def declare(self, policy=None, **job):
        settings = {**(policy or {}), "jobs": {"daily": JOB | job}}
        self.sluice.write("sluice.yaml", json.dumps(settings))

    @staticmethod
    def arguments(options=None, command=()):
        """An option that is None is left out, and a list is repeated."""
        words = ["backfill"]
        for name, value in (OPTIONS | ({"now": None} if command else {}) | (options or {})).items():
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{name}", each] if each is not None else []
        return words + ["--", *command]

    def run(self, options=None, command=(), **settings):
        return self.sluice.run(*self.arguments(options, command), **settings)

    def report(self, options=None):
        """The JSON report, with the rules of the failed checks under "failed"."""
        done = self.run({"format": "json", **(options or {})}, status=None)
        assert done.returncode in (0, 1), done.stderr
        report = json.loads(done.stdout)
        report["failed"] = [check["rule"] for check in report["checks"] if "rule" in check]
        assert done.returncode == bool(report["failed"])
        return report
