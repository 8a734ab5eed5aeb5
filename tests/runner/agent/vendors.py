"""A scripted model on loopback, and a real agent's job against it.

    python -m tests.runner.agent.vendors FOLDER AGENT

Run it where there is only loopback. It prints the job's report and log, and what the model was sent.
"""

import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.runner.agent.desk import KEY, agent_job

COMMAND = "sed -i 's|return 0|return cents // 10|' shop.py"
COMMAND += " && python -B -c 'import shop; print(\"tax\", shop.tax(250))'"
LAST_WORDS = "The tax is added."
# More than fits in one argument.
PROMPT = "Add the tax. $(exit 1) '\n" + "Mind the cents.\n" * 9000 + "That is all."


def anthropic(request):
    """One shell command, and then the last words."""
    shell = next((tool["name"] for tool in request.get("tools", ()) if tool["name"].lower() == "bash"), None)
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": LAST_WORDS}, "end_turn"
    if shell and '"tool_result"' not in json.dumps(request["messages"]):
        block, stop = {"type": "tool_use", "id": "toolu_1", "name": shell, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": COMMAND})}
    usage = {"input_tokens": 100, "cache_read_input_tokens": 50, "output_tokens": 1}
    message = {
        "id": f"msg_{stop}",
        "role": "assistant",
        "model": request["model"],
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]


def openai(request):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]}
    if not any(each.get("type") == "function_call_output" for each in request["input"]):
        arguments = json.dumps({"cmd": COMMAND})
        item = {"type": "function_call", "call_id": "call_1", "name": "exec_command", "arguments": arguments}
    usage = {"input_tokens": 150, "input_tokens_details": {"cached_tokens": 50}, "output_tokens": 20}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp_1", "usage": usage | {"total_tokens": 170}}},
    ]


def streamed(path, request):
    script = {"/v1/messages": anthropic, "/v1/responses": openai}.get(path.partition("?")[0])
    if script is None:
        return 404, "application/json", "{}"
    events = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in script(request))
    return 200, "text/event-stream", events


@contextmanager
def model(answer, requests):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "has_key": KEY in str(self.headers), "body": body})
            status, kind, text = answer(self.path, body)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def main(folder, agent):
    requests = []
    with model(streamed, requests) as url:
        variables = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": url}
        variables |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1"}
        toml = '[bot]\ninstall = ""\n[bot.agent]\nminutes = 3'
        job = agent_job(Path(folder), agent, toml, variables=variables, prompt=PROMPT)
    print(json.dumps({"sent": job.sent.decode(), "log": job.log, "requests": requests}))


if __name__ == "__main__":
    main(*sys.argv[1:])
