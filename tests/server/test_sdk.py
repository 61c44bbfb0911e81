"""Both MCP transports, with the official TypeScript SDK as the client."""
import subprocess
from pathlib import Path
from types import SimpleNamespace

from support.program import PROGRAM
from support.serving import ENDLESS, starts_computing, stops_computing


def drive(sluice, *args, server=None):
    with subprocess.Popen(["node", Path(__file__).with_name("sdk_client.js"), *args], text=True,
                          env={**sluice.env, "ENDLESS": ENDLESS}, cwd=sluice.cwd,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        started = client.stdout.readline()
        server = server or SimpleNamespace(pid=int(started))
        assert starts_computing(server)
        print(file=client.stdin, flush=True)
        assert stops_computing(server)
    assert client.returncode == 0


def test_stdio(sluice, shop):
    drive(sluice, "stdio", PROGRAM, "mcp", "--db", shop)


def test_streamable_http(sluice, server):
    url = f"http://127.0.0.1:{server.port}/mcp"
    drive(sluice, "http", url, server.token, server=server.process)
