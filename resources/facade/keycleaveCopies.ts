// Keycleave's runtime for copies of a hot key, for Node.js. The same for every job.
//
// The key stays the truth. A copy is read only while the stamp beside it lives, which is for staleMs from before the key
// was read. So no read is older than that, even if a writer dies half way or knows nothing of the copies.

export type Data = Uint8Array | string; // text is sent as UTF-8
export type Command = Data[];
export type Reply = null | number | Data | Reply[];

/** Replies are as in RESP2, with bulk strings as bytes. Reject on an error reply, and never send twice. */
export interface Client {
    /** Each command has one key, its second word. The keys may be in different slots. */
    pipeline(commands: Command[]): Promise<Reply[]>;
    /** Runs them in MULTI and EXEC, on the node that holds the first command's key. */
    transaction(commands: Command[]): Promise<Reply[]>;
}

/** Each character of a name stands for one byte. */
export interface Plan {
    key: string;
    marker: string;
    job: string;
    staleMs: number;
    copies: string[];
}

// How to measure a key, how to write all of it, and how to read it.
const TYPES: Record<string, string[]> = {
    string: ["STRLEN", "SET", "GET"],
    hash: ["HLEN", "HSET", "HGETALL"],
    list: ["LLEN", "RPUSH", "LRANGE", "0", "-1"],
    set: ["SCARD", "SADD", "SMEMBERS"],
    zset: ["ZCARD", "ZADD", "ZRANGE", "0", "-1", "WITHSCORES"],
};

const bytes = (name: string) => Buffer.from(name, "latin1");
const text = (reply: Reply) => Buffer.from((reply ?? "") as Data).toString();

/** One hot key. */
export class Copies {
    readonly #plan: Plan;
    readonly #client: Client;
    #marker = { inUse: Promise.resolve(false), asked: -Infinity };

    constructor(plan: Plan, client: Client) {
        this.#plan = plan;
        this.#client = client;
    }

    /** Runs a command that only reads on any one copy, or else on the key. Do not use it to scan. */
    async read(command: string, ...args: Data[]): Promise<Reply> {
        const { key, copies, staleMs } = this.#plan;
        try {
            if (await this.#inUse()) {
                const copy = copies[Math.floor(Math.random() * copies.length)];
                const [found, reply] = await this.#client.pipeline([
                    ["EXISTS", bytes(copy + ":fresh"), bytes(copy)], [command, bytes(copy), ...args]]);
                if (found === 2) return reply;
                if (await this.#call(["SET", bytes(copy + ":lock"), "1", "NX", "PX", String(staleMs >> 1)]) !== null)
                    await this.#refresh([copy]);
            }
        } catch {
            // The key can still answer.
        }
        return this.#call([command, bytes(key), ...args]);
    }

    /** Runs a command on the key, and then refreshes every copy. */
    async write(command: string, ...args: Data[]): Promise<Reply> {
        const reply = await this.#call([command, bytes(this.#plan.key), ...args]);
        try {
            if (await this.#inUse()) await this.#refresh(this.#plan.copies);
        } catch {
            // The write is made, and a copy that missed it stops being read.
        }
        return reply;
    }

    async #call(command: Command): Promise<Reply> {
        return (await this.#client.pipeline([command]))[0];
    }

    #msLeft(start: number): number {
        return Math.floor(this.#plan.staleMs - (performance.now() - start));
    }

    #inUse(): Promise<boolean> {
        const { marker, job, staleMs } = this.#plan;
        if (this.#msLeft(this.#marker.asked) < staleMs / 2) {
            const asked = performance.now();
            this.#marker = { asked, inUse: this.#call(["HGET", bytes(marker), "copies"]).then(id => text(id) === job) };
        }
        return this.#marker.inUse;
    }

    async #refresh(copies: string[]): Promise<void> {
        const [key, start, asked] = [bytes(this.#plan.key), performance.now(), this.#marker.asked];
        const [measure, add, read, ...args] = TYPES[text(await this.#call(["TYPE", key]))] ?? TYPES.string;
        // A key that has outgrown its copies is not read whole, and answers for itself.
        const isSmall = (await this.#call([measure, key]) as number) <= (add === "SET" ? 1 << 20 : 5000);
        const [ttl, value] = !isSmall ? [-1, null] : await this.#client.transaction([["PTTL", key], [read, key, ...args]]);
        const words = (Array.isArray(value) ? value : value === null ? [] : [value]) as Data[];
        if (add === "ZADD") words.reverse(); // which puts each score before its member
        for (const name of copies) {
            if (this.#msLeft(asked) <= 0) return; // the job may be removing the copies
            const [copy, stamp] = [bytes(name), bytes(name + ":fresh")];
            const commands: Command[] = [["DEL", copy, stamp]];
            if (words.length > 0) {
                commands.push([add, copy, ...words], ["SET", stamp, "1", "PX", String(Math.max(this.#msLeft(start), 1))]);
                if ((ttl as number) >= 0) commands.push(["PEXPIRE", copy, String(ttl)]);
            }
            await this.#client.transaction(commands);
        }
    }
}
