// Runs each line of standard input, "read" or "write" and a command, through the generated code.

import { createInterface } from "node:readline";
import { createClient } from "redis";
import { nodeRedis } from "./adapter.ts";
import { copiesJOB } from "./copiesJOB.ts";
import { Copies } from "./keycleaveCopies.ts";

const redis = createClient({ RESP: 2, socket: { host: "127.0.0.1", port: Number(process.argv[2]) } });
await redis.connect();
const keys = copiesJOB.map(plan => new Copies(plan, nodeRedis(redis)));
for await (const line of createInterface({ input: process.stdin })) {
    const [index, way, command, ...args] = line.split(" ");
    console.log(String(await keys[Number(index)][way as "read" | "write"](command, ...args) ?? "nil"));
}
redis.destroy();
