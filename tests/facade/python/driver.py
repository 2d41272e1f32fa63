"""Runs the lines on its input through the generated code. tests/facade/driver.h describes them."""

import functools
import importlib
import sys

import keycleave
import redis
from adapter import RedisPy


class Nodes:
    """One server, or a cluster in which it finds a key's node by asking each."""

    def __init__(self, ports):
        self.nodes = [RedisPy(redis.Redis("127.0.0.1", int(port))) for port in ports.split(",")]
        self.trips = 0

    def node_of(self, command):
        for node in self.nodes[1:]:
            try:
                node.pipeline([("EXISTS", command[1])])
                return node
            except redis.ResponseError:
                pass
        return self.nodes[0]

    def pipeline(self, commands):
        self.trips += 1
        if len(self.nodes) == 1:
            return self.nodes[0].pipeline(commands)
        return [self.node_of(command).pipeline([command])[0] for command in commands]

    def transaction(self, commands):
        self.trips += 1
        return self.node_of(commands[0]).transaction(commands)


nodes_at = functools.cache(Nodes)


@functools.cache
def facade_for(name, ports, _instance):
    return keycleave.Facade(getattr(importlib.import_module(name), name.upper()), nodes_at(ports))


def scored(entries):
    return [(entry.member, entry.score) for entry in entries]


def groups(key, names):
    fields = key.get_groups(*names)
    return list(fields.values.items()), [b"missing:" + name for name in fields.missing]


def run(facade, id, operation, a):
    kind = facade.plan.type
    key = getattr(facade, kind.replace("zset", "sorted_set"))(id)
    special = {
        "trips": lambda: facade.client.trips,
        "label": lambda: facade.plan.label_for(a[0], float(a[1])),
        "expire": lambda: key.expire(int(a[0])),
        "hash get_many": lambda: key.get_many(a),
        "hash get_groups": lambda: groups(key, a),
        "hash set_many": lambda: key.set_many(dict(zip(a[::2], a[1::2]))),
        "hash increment": lambda: key.increment(a[0], int(a[1])),
        "zset add": lambda: key.add(a[0], float(a[1])),
        "zset increment": lambda: key.increment(a[0], float(a[1])),
        "zset range_by_score": lambda: scored(key.range_by_score(float(a[0]), float(a[1]), int(a[2]))),
        "zset top": lambda: scored(key.top(int(a[0]))),
        "zset scan": lambda: scored(key.scan()),
        "list items": lambda: key.items(int(a[0]), int(a[1])),
    }
    call = special.get(operation) or special.get(f"{kind} {operation}")
    return call() if call else getattr(key, operation)(*a)


def words(value):
    if value is None:
        return []
    if isinstance(value, bytes):
        return ["x" + value.hex()]
    if isinstance(value, (int, float)):
        return words(str(+value).encode())
    return [word for item in value for word in (["nil"] if item is None else words(item))]


for line in sys.stdin:
    name, ports, instance, operation, *rest = line.split()
    id, *args = [bytes.fromhex(word[1:]) for word in rest]
    try:
        print(*words(run(facade_for(name, ports, instance), id, operation, args)), flush=True)
    except (keycleave.OutcomeUnknown, keycleave.MarkerLost, keycleave.PartMissing) as error:
        print(f"!{type(error).__name__}", flush=True)
    except ValueError:
        print("!Invalid", flush=True)
    except redis.ResponseError:
        print("!Server", flush=True)
