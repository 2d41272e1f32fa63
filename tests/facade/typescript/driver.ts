// Runs the lines on its input through the generated code. tests/facade/driver.h describes them.

import { createInterface } from "node:readline";
import { createClient, ErrorReply } from "redis";
import { nodeRedis } from "./adapter.ts";
import { type Client, type Command, Facade, MarkerLost, OutcomeUnknown, PartMissing, type Reply } from "./keycleave.ts";

/** One server, or a cluster in which it finds a key's node by asking each. */
class Nodes implements Client {
    trips = 0;
    private nodes: Client[];

    constructor(nodes: Client[]) {
        this.nodes = nodes;
    }

    static async connect(ports: string): Promise<Nodes> {
        const clients = ports.split(",").map(port =>
            createClient({ RESP: 2, socket: { host: "127.0.0.1", port: Number(port), reconnectStrategy: false } }));
        await Promise.all(clients.map(client => client.on("error", () => null).connect()));
        return new Nodes(clients.map(nodeRedis));
    }

    async nodeOf(command: Command): Promise<Client> {
        for (const node of this.nodes.slice(1)) {
            if (await node.pipeline([["EXISTS", command[1]]]).catch(() => null)) return node;
        }
        return this.nodes[0];
    }

    async pipeline(commands: Command[]): Promise<Reply[]> {
        this.trips++;
        if (this.nodes.length === 1) return this.nodes[0].pipeline(commands);
        const replies = [];
        for (const command of commands) replies.push(...(await (await this.nodeOf(command)).pipeline([command])));
        return replies;
    }

    async transaction(commands: Command[]): Promise<Reply[]> {
        this.trips++;
        return (await this.nodeOf(commands[0])).transaction(commands);
    }
}

async function run(facade: Facade, id: Uint8Array, operation: string, a: Uint8Array[]): Promise<unknown> {
    const type = facade.plan.type;
    const key = (facade as any)[type.replace("zset", "sortedSet")](id);
    const n = a.map(word => Number(String(word).replace("inf", "Infinity")));
    switch (["trips", "label", "expire", "scan"].includes(operation) ? operation : `${type} ${operation}`) {
        case "trips": return (facade.client as Nodes).trips;
        case "label": return Buffer.from(facade.plan.labelFor(Buffer.from(a[0]).toString("latin1"), n[1]), "latin1");
        case "expire": return key.expire(n[0]);
        case "scan": return Array.fromAsync(key.scan());
        case "hash get_many": return key.getMany(a);
        case "hash get_groups":
            const fields = await key.getGroups(...a);
            return [fields.values, fields.missing.map((name: string) => "missing:" + name)];
        case "hash set_many": return key.setMany(a.flatMap((field, at) => (at % 2 ? [] : [[field, a[at + 1]]])));
        case "hash increment":
        case "zset increment":
        case "zset add": return key[operation](a[0], n[1]);
        case "zset range_by_score": return key.rangeByScore(...n);
        case "zset top":
        case "list items": return key[operation](...n);
        default: return key[operation.replace("_p", "P")](...a);
    }
}

function words(value: any): string[] {
    if (value === null || value === undefined) return [];
    if (value instanceof Uint8Array || typeof value === "string") return ["x" + Buffer.from(value).toString("hex")];
    if (typeof value !== "object") return words(String(Number(value)));
    return Object.values(value).flatMap(item => (item === null ? ["nil"] : words(item)));
}

function nameOf(error: unknown): string {
    const kind = [OutcomeUnknown, MarkerLost, PartMissing].find(each => error instanceof each);
    if (kind) return kind.name;
    if (error instanceof RangeError) return "Invalid";
    if (error instanceof ErrorReply) return "Server";
    throw error;
}

const clients: Record<string, Nodes> = {};
const facades: Record<string, Facade> = {};
for await (const line of createInterface({ input: process.stdin })) {
    const [name, ports, instance, operation, ...rest] = line.split(" ");
    const [id, ...args] = rest.map(word => Buffer.from(word.slice(1), "hex"));
    const client = (clients[ports] ??= await Nodes.connect(ports));
    const plan = (await import(`./${name}.ts`))[name];
    const facade = (facades[[name, ports, instance].join()] ??= new Facade(plan, client));
    console.log(await run(facade, id, operation, args).then(value => words(value).join(" "), e => "!" + nameOf(e)));
}
process.exit();
