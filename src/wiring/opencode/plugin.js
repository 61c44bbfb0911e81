// An OpenCode plugin, written by `sluice init`. It hands each tool call to `sluice hook`, and stops
// the call unless the hook ends well and in time.
import { spawn } from "node:child_process";

/** @type {{hooks: {before: {command: string, timeout: number}[]}}} */
const wiring = { hooks: { before: [] } };

/**
 * @param {{command: string, timeout: number}} hook
 * @param {object} call
 * @param {string} cwd
 * @returns {Promise<void>} rejected with the reason unless the call may run
 */
function judge({ command, timeout }, call, cwd) {
  return new Promise((resolve, reject) => {
    const child = spawn("/bin/sh", ["-c", command], { cwd, stdio: ["pipe", "ignore", "pipe"] });
    const timer = setTimeout(() => {
      child.kill();
      reject(new Error(`sluice gave no verdict within ${timeout} seconds`));
    }, timeout * 1000);
    let reason = "";
    child.stderr.setEncoding("utf8").on("data", (/** @type {string} */ text) => (reason += text));
    child.on("error", reject);
    child.on("close", (/** @type {number | null} */ status) => {
      clearTimeout(timer);
      if (status === 0) resolve();
      else reject(new Error(reason.trim() || "sluice ended without a verdict"));
    });
    // A hook that refuses before it has read everything closes its input.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(call));
  });
}

/** @param {{directory: string}} project */
export const SluicePlugin = async ({ directory }) => ({
  /**
   * @param {{tool: string, sessionID: string, callID: string}} input
   * @param {{args?: object}} output
   */
  "tool.execute.before": async (input, output) => {
    const call = {
      tool_name: input.tool,
      tool_input: output.args ?? {},
      session_id: input.sessionID,
      call_id: input.callID,
      workspace_roots: [directory],
    };
    for (const hook of wiring.hooks.before) await judge(hook, call, directory);
  },
});
