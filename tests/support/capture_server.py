"""An MCP server that misbehaves on request: `python -m tests.support.capture_server FAULT LOG`.

It writes the JSON-RPC by hand, because an SDK would refuse to send much of this. LOG gets each method that it is asked.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from tests.support.capture_faults import CANARY, FAULTS, Run, at, chunk, put, result, tiny_png

# Wrong only after the first poll, which found three frames and a run in the given state.
SECOND_STATUS = {
    "state goes back": ("lifecycle_reversed", "finalizing", put(state="capturing")),
    "watermark goes back": ("stale", "capturing", put(watermarks={"frameSequence": 2, "sampleSequence": 3})),
    "update time goes back": ("stale", "capturing", put(updatedAt=at(1))),
    "start moves": ("identity_changed", "capturing", put(startedAt=at(0.5))),
    "platform changes": ("identity_changed", "capturing", put(plane="WIN")),
}
# Announced with the right size and hash.
BAD_IMAGES = {
    "not a png": CANARY.encode(),
    "cut-off png": tiny_png(1)[:-12],
    "png with a wrong checksum": tiny_png(1)[:-1] + b"!",
    "png with a tail": tiny_png(1) + chunk(b"tEXt", CANARY.encode()),
    "png with garbage pixels": tiny_png(1, pixels=CANARY.encode()),
    "png too wide": tiny_png(1, side=20_000),
}
HANDSHAKES = {
    "other name": put(serverInfo={"name": CANARY, "version": "1.0.0"}),
    "other version": put(serverInfo={"name": "workprint-capture", "version": CANARY}),
    "other protocol": put(protocolVersion="2025-03-26"),
    "unknown protocol": put(protocolVersion=CANARY),
}
OTHERS = {
    "a tool appears": "server_drift",
    "tools change later": "server_drift",
    "error with a path": "unavailable",
    "noise on stdout": "malformed",
    "secret as id": "malformed",
    "asks for a completion": "malformed",
    "two contents": "malformed",
    "other uri echoed": "malformed",
    "extra result key": "malformed",
    "loose base64": "malformed",
    "huge text": "overflow",
    "endless line": "overflow",
    "withholds records": "cursor_mismatch",
    "grows after stop": "grew_after_stop",
    "stopped, then failed": "lifecycle_reversed",
    "nothing recorded": "empty",
    "dies mid-frame": "disconnected",
}
REASONS = {
    **{name: fault[0] for name, fault in (FAULTS | SECOND_STATUS).items()},
    **dict.fromkeys(BAD_IMAGES, "bad_png"),
    **dict.fromkeys(HANDSHAKES, "server_drift"),
    **OTHERS,
}


def say(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


class Server:
    def __init__(self, fault):
        self.fault = fault
        self.polls = 0
        self.run = Run(0 if fault == "nothing recorded" else 3, 3, "stopped")
        if fault in SECOND_STATUS:
            self.run.state = SECOND_STATUS[fault][1]
        elif fault in ("stays capturing", "stays finalizing", "batch failed"):
            self.run.state = "finalizing" if fault == "stays finalizing" else "capturing"
        elif fault in BAD_IMAGES:
            self.run.images[1] = BAD_IMAGES[fault]

    def initialize(self, number, params):
        found = {
            "protocolVersion": params["protocolVersion"],
            "serverInfo": {"name": "workprint-capture", "version": "1.0.0"},
            "capabilities": {"tools": {}, "resources": {}},
            "instructions": CANARY,
        }
        say(id=number, result=HANDSHAKES.get(self.fault, put())(found))

    def list_tools(self, number, params):
        tools = [{"name": CANARY, "inputSchema": {"type": "object"}}] if self.fault == "a tool appears" else []
        say(id=number, result={"tools": tools})

    def read(self, number, params):
        kind, content = self.run.answer(params["uri"])
        self.polls += kind == "status"
        answer = result(params["uri"], self.spoil(kind, content))
        say(method="notifications/message", params={"level": CANARY, "data": CANARY})
        self.disrupt(number, kind)
        item = answer["contents"][0]
        match self.fault, kind:
            case "two contents", _:
                answer["contents"].append(item)
            case "other uri echoed", _:
                item["uri"] = CANARY
            case "extra result key", _:
                answer["path"] = CANARY
            case "loose base64", "frame":
                item["blob"] = "\n" + item["blob"]
            case "huge text", "batch":
                item["text"] += " " * 131_072
        say(id=number, result=answer)

    def spoil(self, kind, content):
        match self.fault, kind:
            case fault, _ if fault in FAULTS and FAULTS[fault][1] == kind:
                return FAULTS[fault][2](content)
            case fault, "status" if fault in SECOND_STATUS and self.polls > 1:
                return SECOND_STATUS[fault][2](content)
            case "withholds records", "batch":
                return {**content, "frames": [], "samples": [], "next": content["after"]}
            case "grows after stop", "status":
                self.run.samples += 1
            case "stopped, then failed", "status":
                self.run.state = "failed"
        return content

    def disrupt(self, number, kind):
        match self.fault, kind:
            case "error with a path", _:
                say(id=number, error={"code": -32002, "message": CANARY, "data": CANARY})
            case "noise on stdout", _:
                print(CANARY, flush=True)
            case "secret as id", _:
                say(id=CANARY, result={})
            case "asks for a completion", _:
                say(id=1, method="sampling/createMessage", params={"messages": CANARY})
            case "tools change later", "batch":
                say(method="notifications/tools/list_changed")
            case "endless line", _:
                while True:
                    sys.stdout.write(CANARY * 10_000)
            case "chatters", "frame":
                while True:
                    say(method="notifications/progress", params={"message": CANARY})
            case "dies mid-frame", "frame":
                print('{"jsonrpc": "2.0", "result": {"contents": [{"blob": "iVBOR', end="", flush=True)
                raise RuntimeError(CANARY)
            case "hangs", "frame":
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", sys.argv[2]])
                note("hanging")
                time.sleep(600)


def note(line):
    with Path(sys.argv[2]).open("a") as log:
        print(line, file=log)


if __name__ == "__main__":
    server = Server(sys.argv[1])
    handlers = {"initialize": server.initialize, "tools/list": server.list_tools, "resources/read": server.read}
    print(CANARY, file=sys.stderr, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        note(request.get("method"))
        if request.get("method") in handlers:
            handlers[request["method"]](request["id"], request.get("params"))
