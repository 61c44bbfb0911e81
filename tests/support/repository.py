"""A real git repository in the project folder of a `sluice` fixture."""
import subprocess

from support.made_up_secrets import fill

KEY = fill("AKIA{upper_16}")
OTHER_KEY = fill("AKIA{upper_16}", seed=1)


class Repository:
    def __init__(self, sluice, *init_options):
        self.sluice = sluice
        sluice.env["GIT_CONFIG_NOSYSTEM"] = "1"
        (sluice.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        self.git("init", "-q", "-b", "main", *init_options)

    def git(self, *args, status=0, cwd=None):
        """Returns what git printed on both streams."""
        done = subprocess.run(["git", *map(str, args)], cwd=cwd or self.sluice.cwd,
                              env=self.sluice.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              stdin=subprocess.DEVNULL, encoding="utf-8", errors="replace")
        assert done.returncode == status, done.stdout
        return done.stdout

    def stage(self, name, content):
        self.sluice.write(name, content)
        self.git("--literal-pathspecs", "add", "--", name)

    def commit(self, name, content):
        """Commits without the hook, as if before sluice was there."""
        self.stage(name, content)
        self.git("commit", "-q", "--no-verify", "-m", "change")

    def blocked(self, *args, **options):
        """The (path, line) of what blocks, in the index unless `args` say otherwise."""
        report = self.sluice.json("scan", *(args or ["--staged"]), status=None, **options)
        places = [(f["path"], f["line"]) for f in report["findings"] if f["severity"] == "block"]
        assert (report["decision"] == "pass") == (not places)
        return places
