"""Runs an agent host against a scripted model, in a network namespace with nothing but loopback.

    unshare -rn python3 loopback_model.py CALLS.json TRANSCRIPT HOST_COMMAND...

CALLS.json is a list of [tool, arguments]. Each request that offers tools gets the next call, and
then plain text. TRANSCRIPT receives the last such request, which holds what the model was told.
"""
import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8099  # free, because the namespace is new
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def anthropic(call, call_id):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return [{"type": "message_start", "message": {
                "id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "mock",
                "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "usage": usage,
             "delta": {"stop_reason": "tool_use" if call else "end_turn"}},
            {"type": "message_stop"}]


def responses(call, call_id):
    item = {"type": "message", "role": "assistant",
            "content": [{"type": "output_text", "text": "done"}]}
    if call:
        item = {"type": "function_call", "call_id": call_id, "name": call[0],
                "arguments": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [{"type": "response.created", "response": {"id": call_id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": call_id, "usage": usage}}]


def gemini(call, _call_id):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "done"}
    return [{"candidates": [{"finishReason": "STOP",
                             "content": {"role": "model", "parts": [part]}}],
             "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


def chat(call, call_id):
    delta = {"role": "assistant", "content": "done"}
    if call:
        delta = {"role": "assistant", "tool_calls": [{
            "index": 0, "id": call_id, "type": "function",
            "function": {"name": call[0], "arguments": json.dumps(call[1])}}]}
    choices = [{"delta": delta}, {"delta": {}, "finish_reason": "tool_calls" if call else "stop"}]
    return [{"id": call_id, "object": "chat.completion.chunk", "model": "mock",
             "choices": [{"index": 0, **choice}]} for choice in choices] + ["[DONE]"]


APIS = {"/v1/messages": anthropic, "/v1/responses": responses, ":streamGenerateContent": gemini,
        "/v1/chat/completions": chat}


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if not api:
            return self.send_error(404)
        number, call = 0, None
        if json.loads(body).get("tools"):
            self.server.transcript.write_bytes(body)
            number, call = next(self.server.calls, (0, None))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(map(server_sent, api(call, f"call_{number}"))).encode())

    def log_message(self, *_):
        pass


def main(calls, transcript, *command):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.calls = enumerate(json.loads(Path(calls).read_text()), 1)
    server.transcript = Path(transcript)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=240).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
