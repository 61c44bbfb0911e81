"""Runs each script of examples/ as its reader would."""
import http.server
import json
import subprocess
import threading

from support.program import ROOT


def run_example(sluice, name, *args, **env):
    done = subprocess.run([ROOT / "examples" / name, *args], cwd=sluice.cwd, text=True,
                          env={**sluice.env, **env}, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


def test_quickstart(sluice):
    done = run_example(sluice, "quickstart.sh")
    assert "refunded" in done.stdout and "2025-12-01" in done.stdout
    assert "refused (not_a_query)" in done.stderr
    assert (sluice.cwd / "revenue.html").read_text().startswith("<!doctype html>")


def test_eval(sluice):
    out = run_example(sluice, "eval/run.sh").stdout
    assert '- "billing", 3\n    + "billing", 1\n' in out
    assert "Fixed           #2 How many tickets has each team had?" in out and "3 of 3" in out


class CouponModel(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        sql = "SELECT coupon, sum(total) FROM orders WHERE coupon NOT NULL GROUP BY ALL"
        reply = {"choices": [{"message": {"content": f"```sql\n{sql}\n```"},
                              "finish_reason": "stop"}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


def test_real_model(sluice):
    with http.server.HTTPServer(("127.0.0.1", 0), CouponModel) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        done = run_example(sluice, "real-model.sh", "openai:any",
                           OPENAI_BASE_URL=f"http://127.0.0.1:{server.server_port}/v1")
    assert "BLACKFRIDAY" in done.stdout and "█" in done.stdout
    assert "Which coupon" in (sluice.cwd / "prompt.txt").read_text()
