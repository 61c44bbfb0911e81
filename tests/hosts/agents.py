"""How to run each real host headless, with a made-up key, against loopback_model.py."""
import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from hosts.loopback_model import PORT

HERE = Path(__file__).parent
BASE = f"http://127.0.0.1:{PORT}"
KEY = "made-up"


@dataclass
class Agent:
    program: str  # a glob under node_modules
    arguments: list
    shell_tool: str
    command_key: str
    env: dict
    home_files: dict = field(default_factory=dict)  # {project} stands for the project's folder

    def set_up(self, sluice):
        for name, text in self.home_files.items():
            (sluice.home / name).parent.mkdir(parents=True, exist_ok=True)
            (sluice.home / name).write_text(text.replace("{project}", str(sluice.cwd)))

    def call(self, command):
        return [self.shell_tool, {self.command_key: command, "description": "a step"}]

    def run(self, sluice, *arguments, calls=()):
        """Runs the host's program with the model scripted, and returns what it printed."""
        script = sluice.home / "calls.json"
        script.write_text(json.dumps(list(calls)))
        done = subprocess.run(
            ["unshare", "-rn", sys.executable, HERE / "loopback_model.py", script,
             sluice.home / "transcript.json", next((HERE / "node_modules").glob(self.program)),
             *arguments], cwd=sluice.cwd, env={**sluice.env, **self.env}, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def attempt(self, sluice, *commands):
        """Has the model ask for each shell command, and returns all that it was told."""
        self.run(sluice, *self.arguments, calls=map(self.call, commands))
        return (sluice.home / "transcript.json").read_text()


CODEX_CONFIG = f"""\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "{BASE}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

[projects."{{project}}"]
trust_level = "trusted"
"""

GEMINI_SETTINGS = json.dumps({
    "security": {"auth": {"selectedType": "gemini-api-key"}}, "telemetry": {"enabled": False},
    "privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}})

OPENCODE_CONFIG = json.dumps({
    "model": "mock/mock", "permission": "allow",
    "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
                          "options": {"baseURL": f"{BASE}/v1", "apiKey": KEY}}}})

AGENTS = {
    "claude": Agent(
        "@anthropic-ai/claude-code-linux-*/claude",
        ["-p", "go", "--permission-mode", "default", "--allowedTools", "Bash"], "Bash", "command",
        {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": BASE, "DISABLE_TELEMETRY": "1",
         "DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}),
    "codex": Agent(
        "@openai/codex-linux-*/vendor/*/bin/codex",
        ["exec", "-s", "danger-full-access", "go"],
        "exec_command", "cmd", {"MOCK_KEY": KEY}, {".codex/config.toml": CODEX_CONFIG}),
    "gemini": Agent(
        ".bin/gemini", ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go"],
        "run_shell_command", "command", {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": BASE},
        {".gemini/settings.json": GEMINI_SETTINGS,
         ".gemini/trustedFolders.json": '{"{project}": "TRUST_FOLDER"}'}),
    "copilot": Agent(
        "@github/copilot-linux-*/copilot", ["--allow-all-tools", "-p", "go"], "bash", "command",
        {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "mock",
         "COPILOT_PROVIDER_BASE_URL": f"{BASE}/v1", "COPILOT_PROVIDER_API_KEY": KEY},
        {".copilot/config.json": '{"trustedFolders": ["{project}"]}'}),
    "opencode": Agent(
        "opencode-linux-*64/bin/opencode", ["run", "go"], "bash", "command",
        {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1",
         "npm_config_offline": "true"},
        {".config/opencode/opencode.json": OPENCODE_CONFIG}),
}
