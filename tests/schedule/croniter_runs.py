"""For each JSON line [schedule, zone, now] on stdin: croniter's next run, in Unix seconds."""
import datetime
import json
import sys
import zoneinfo

from croniter import croniter

for line in sys.stdin:
    schedule, zone, now = json.loads(line)
    start = datetime.datetime.fromtimestamp(now, zoneinfo.ZoneInfo(zone))
    print(int(croniter(schedule, start).get_next(float)))
