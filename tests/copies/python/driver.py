"""Runs each line of standard input, "read" or "write" and a command, through the generated code."""

import sys

import redis
from adapter import RedisPy
from copies_JOB import PLANS
from keycleave_copies import Copies


def text(reply):
    if isinstance(reply, list):
        return ",".join(map(text, reply))
    return reply.decode() if isinstance(reply, bytes) else "nil" if reply is None else str(reply)


client = RedisPy(redis.Redis("127.0.0.1", int(sys.argv[1])))
keys = [Copies(plan, client) for plan in PLANS]
for line in sys.stdin:
    index, way, *command = line.split()
    print(text(getattr(keys[int(index)], way)(*command)), flush=True)
