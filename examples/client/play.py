#!/usr/bin/env python3
"""What a game engine does to run a manager: python3 play.py WORLD MANAGER

The player here picks moves at random. The protocol is in docs/protocol.md.
"""

import json
import random
import subprocess
import sys


def main(world: str, manager: str) -> None:
    command = ["aem", "play", world, "--manager", manager, "--stdio"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as aem:

        def call(op: str, **fields: object) -> dict:
            print(json.dumps({"op": op, **fields}), file=aem.stdin, flush=True)
            answer = json.loads(aem.stdout.readline())
            if "error" in answer:
                sys.exit(answer["error"])
            for event in answer.get("events", []):
                print(event["text"])
            return answer

        player, state = random.Random(0), call("start")["state"]
        while state["outcome"] == "playing":
            moves = [it["move"] for it in call("moves")["moves"]]
            call("act", move=player.choice(moves) if moves else None)
            state = call("reply")["state"]
        print(state["outcome"])


if __name__ == "__main__":
    main(*sys.argv[1:])
