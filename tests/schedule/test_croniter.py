"""The next run of generated schedules, as `sluice backfill` sees it and as croniter does."""
import json
import random
import re
import subprocess
import zoneinfo
from datetime import datetime, timezone
from pathlib import Path

import pytest

from support.backfills import Backfills
from support.program import BUILD

CASES = 2000
ZONES = ["UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe",
         "America/Santiago", "Pacific/Auckland"]
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
WEEKDAYS = "sun mon tue wed thu fri sat".split()


def field(chance, first, last, names=None):
    def spelt(value):
        return names[value - first] if names and chance.random() < 0.5 else value

    def item():
        low, high = sorted(chance.sample(range(first, last), 2))
        return chance.choice([f"{spelt(low)}", f"{spelt(low)}-{spelt(high)}",
                              f"{low}-{high}/{chance.randint(1, 5)}"])

    return chance.choice(["*", "*", f"*/{chance.randint(2, 6)}", str(last), item(),
                          f"{item()},{item()}"])


def schedule(chance):
    if chance.random() < 0.05:
        return chance.choice(["@hourly", "@daily", "@weekly", "@monthly", "@yearly"])
    return " ".join([field(chance, 0, 59), field(chance, 0, 23), field(chance, 1, 28),
                     field(chance, 1, 12, MONTHS), field(chance, 0, 7, WEEKDAYS + [7])])


def clocks_change_near(instant, zone):
    return len({datetime.fromtimestamp(instant + shift, zoneinfo.ZoneInfo(zone)).utcoffset()
                for shift in (-3601, 3601)}) > 1


@pytest.mark.peers
def test_next_runs_agree(sluice):
    chance = random.Random(1)
    cases = [(schedule(chance), chance.choice(ZONES),
              chance.randrange(28_000_000, 32_000_000) * 60 + 30) for _ in range(CASES)]
    script = Path(__file__).with_name("croniter_runs.py")
    theirs = subprocess.run([BUILD / "peers/bin/python", script],
                            input="\n".join(map(json.dumps, cases)), text=True,
                            stdout=subprocess.PIPE, check=True).stdout.split()
    backfills = Backfills(sluice)
    differences = []
    for (text, zone, now), expected in zip(cases, map(int, theirs), strict=True):
        backfills.declare(schedule=text, timezone=zone, duration="1s")
        moment = datetime.fromtimestamp(now, timezone.utc).isoformat()
        reason = backfills.report({"now": moment, "duration": "3000d"})["reason"]
        ours = datetime.fromisoformat(re.search(r"scheduled run at (\S+);", reason)[1]).timestamp()
        if ours != expected:
            differences.append((text, zone, now, ours, expected))
    print(f"{CASES - len(differences)} of {CASES} agree")
    # Where clocks change, we count more instants as busy than any one scheduler does.
    assert [(text, zone, now, ours, expected) for text, zone, now, ours, expected in differences
            if ours > expected or not clocks_change_near(ours, zone)] == []
