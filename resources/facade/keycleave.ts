// Keycleave's runtime for TypeScript on Node.js 26: one logical key, whatever its layout. The same for every plan.

import { isUtf8 } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";

/** Text is sent as UTF-8. */
export type Data = string | Uint8Array;
export type Command = Data[];
export type Reply = null | number | Data | Reply[];

/** Replies are as in RESP2, with bulk strings as bytes. Reject on an error reply, and never send twice. */
export interface Client {
    /** Each command has one key, its second word. The keys may be in different slots. */
    pipeline(commands: Command[]): Promise<Reply[]>;
    /** Runs them in MULTI and EXEC, on the node that holds the first command's key. */
    transaction(commands: Command[]): Promise<Reply[]>;
}

/** The deadline passed. A write may or may not have been made. */
export class OutcomeUnknown extends Error {}
/** The marker is gone, and the keys do not show which side to use. */
export class MarkerLost extends Error {}
/** A piece of a string is gone. */
export class PartMissing extends Error {}

/** Bytes, one to a character. Unlike arrays, these can be compared, searched and used as keys. */
type Raw = string;
type Words = (Raw | Uint8Array | number)[];

const MANIFEST = "__manifest";
const NO_EXPIRY = -1; // as PTTL has these two
const NO_KEY = -2;
const LAST_MS = 253402300799999; // of the year 9999
const BUCKET_SAMPLE = 32; // a key that was worth splitting leaves hardly any bucket empty
const SCAN_COUNT = 500;

export interface Group {
    name: Raw;
    patterns: Raw[]; // none for the group that takes the rest
    ttlMs: number; // 0 if it expires with the key
}

export class Plan {
    readonly type: string = "";
    readonly strategy: string = "";
    readonly source: Raw = "";
    readonly template: Raw = "";
    readonly lock: Raw = "";
    readonly marker: Raw = ""; // empty in the final form
    readonly deadlineMs: number = 0;
    readonly isFamily: boolean = false;
    readonly dualWrites: boolean = false;
    readonly buckets: number = 0;
    readonly javaHash: boolean = false;
    readonly groups: Group[] = [];
    readonly bounds: number[] = [];
    readonly monthly: boolean = false;
    readonly msPerUnit: number = 1;
    readonly utcOffsetMs: number = 0;
    readonly timeAfter: Raw = "";
    readonly pageSize: number = 0;
    readonly pushesLeft: boolean = false;
    readonly chunkBytes: number = 0;
    /** Empty where a manifest lists the labels. */
    readonly fixedLabels: Raw[];

    constructor(settings: Partial<Plan>) {
        Object.assign(this, settings);
        const numbered = numbers(0, this.strategy === "score-ranges" ? this.bounds.length : this.buckets - 1);
        this.fixedLabels = this.strategy === "json-hash" ? ["fields"] : [...this.groups.map(g => g.name), ...numbered];
    }

    ownTtlMs(label: Raw): number {
        return this.groups.find(group => group.name === label)?.ttlMs ?? 0;
    }

    labelFor(element: Raw, score = 0): Raw {
        switch (this.strategy) {
            case "buckets":
                const code = this.javaHash ? javaHash(element) : crc32(bytesOf(element));
                return String(((code % this.buckets) + this.buckets) % this.buckets);
            case "groups":
                const matching = this.groups.find(group => group.patterns.some(each => matches(each, element)));
                return (matching ?? this.groups.find(group => group.patterns.length === 0)!).name;
            case "score-ranges":
                return String(this.bounds.filter(bound => bound <= score).length);
            default:
                return this.type === "list" ? this.periodIn(element) : this.periodOf(score);
        }
    }

    private periodOf(moment: number): Raw {
        const ms = Math.min(Math.max(moment * this.msPerUnit + this.utcOffsetMs, 0), LAST_MS);
        return this.cut(new Date(ms).toISOString());
    }

    private periodIn(item: Raw): Raw {
        const start = item.indexOf(this.timeAfter);
        const found = /^[ ":=]*(?:(\d{4}-\d\d-\d\d)|(\d{1,15})(?!\d))/.exec(item.slice(start + this.timeAfter.length));
        if (start < 0 || !found) return "undated";
        return found[1] ? this.cut(found[1]) : this.periodOf(Number(found[2]));
    }

    private cut(day: Raw): Raw {
        return day.slice(0, this.monthly ? 7 : 10);
    }
}

interface Reading {
    askedAt: number;
    state: string; // empty if there is no marker
    inferred: Map<Raw, string>; // without one, by id
}

/** Make one for each plan. A family's keys take an id. */
export class Facade {
    readonly plan: Plan;
    readonly client: Client;
    private reading: Reading = { askedAt: -Infinity, state: "", inferred: new Map() };
    private lastState = "none";

    constructor(plan: Plan, client: Client) {
        this.plan = plan;
        this.client = client;
    }

    hash(id: Data = ""): HashKey {
        return new HashKey(this.plan, this.starter("hash", id));
    }

    set(id: Data = ""): SetKey {
        return new SetKey(this.plan, this.starter("set", id));
    }

    sortedSet(id: Data = ""): SortedSetKey {
        return new SortedSetKey(this.plan, this.starter("zset", id));
    }

    list(id: Data = ""): ListKey {
        return new ListKey(this.plan, this.starter("list", id));
    }

    string(id: Data = ""): StringKey {
        return new StringKey(this.plan, this.starter("string", id));
    }

    private starter(type: string, data: Data): () => Promise<Operation> {
        const id = raw(data);
        check(type === this.plan.type, `This plan is for a ${this.plan.type}.`);
        check((id !== "") === this.plan.isFamily && !id.includes(":"),
            "A family's key takes an id with no colon, and any other key takes none.");
        return () => this.begin(id);
    }

    private async begin(id: Raw): Promise<Operation> {
        if (!this.plan.marker) return new Operation(this, id, performance.now(), "done");
        let reading = this.reading;
        if (performance.now() - reading.askedAt > this.plan.deadlineMs / 4) reading = await this.readMarker();
        const op = new Operation(this, id, reading.askedAt, reading.state || (reading.inferred.get(id) ?? ""));
        if (op.state) return op;
        const [hasSource, hasParts] = await op.findSides();
        if (hasParts) { // a job may have begun since the marker was read
            const again = await this.readMarker();
            if (again.state) return new Operation(this, id, again.askedAt, again.state);
        }
        op.state = this.infer(hasSource, hasParts);
        reading.inferred.set(id, op.state);
        return op;
    }

    private async readMarker(): Promise<Reading> {
        const askedAt = performance.now();
        const [reply] = await this.client.pipeline([encode(["HMGET", this.plan.marker, "job", "state"])]);
        const [job, word] = raws(reply);
        const state = word || (job ? "none" : "");
        check(["", "none", "done", ...(this.plan.dualWrites ? ["dual", "split", "parts"] : [])].includes(state),
            "The marker belongs to another plan. Generate this code again.");
        this.lastState = state || this.lastState;
        return (this.reading = { askedAt, state, inferred: new Map() });
    }

    // A rollback removes the parts before the marker, and a retired source does not exist.
    private infer(hasSource: boolean, hasParts: boolean): string {
        if (hasSource !== hasParts) return (this.lastState = hasParts ? "done" : "none");
        if (hasParts || this.lastState === "done")
            throw new MarkerLost("The split's marker is gone, and the keys do not show which side to use. "
                + "Restore it with Keycleave or, after a rollback, make a new facade.");
        return "none";
    }
}

/** The numbers of the first and last page or chunk. */
type Span = [head: number, tail: number];

/** All that is sent on the strength of one reading of the marker. */
class Operation {
    readonly plan: Plan;
    readonly source: Raw;
    lockedAtMs = 0; // by the server's clock
    state: string;
    private facade: Facade;
    private id: Raw;
    private askedAt: number;
    private isUnanswered = false;
    private keptExpiry?: number;

    constructor(facade: Facade, id: Raw, askedAt: number, state: string) {
        this.facade = facade;
        this.id = id;
        this.askedAt = askedAt;
        this.state = state;
        this.plan = facade.plan;
        this.source = this.plan.isFamily ? this.plan.source.replace("*", () => id) : this.plan.source;
    }

    get readsSource(): boolean {
        return this.state === "none" || this.state === "dual";
    }

    get trustsSource(): boolean {
        return this.state === "dual" || this.state === "split";
    }

    async send(commands: Words[], atomic = false): Promise<Reply[]> {
        if (commands.length === 0) return [];
        const encoded = commands.map(encode);
        if (performance.now() - this.askedAt > this.plan.deadlineMs)
            throw new OutcomeUnknown("Outcome unknown: the operation passed its deadline.");
        this.isUnanswered = true;
        const replies = await this.facade.client[atomic ? "transaction" : "pipeline"](encoded);
        this.isUnanswered = false;
        return replies;
    }

    async one(...command: Words): Promise<Reply> {
        return (await this.send([command]))[0];
    }

    each(name: string, keys: Raw[], ...args: Words): Promise<Reply[]> {
        return this.send(keys.map(key => [name, key, ...args]));
    }

    part(label: Raw): Raw {
        const id = this.plan.isFamily ? this.id : "<id>";
        return this.plan.template.replace(/<key>|<part>|<id>/g,
            word => (word === "<key>" ? this.source : word === "<part>" ? label : id));
    }

    parts(labels: Raw[]): Raw[] {
        return labels.map(label => this.part(label));
    }

    async span(): Promise<Span | null> {
        const [head, tail] = raws(await this.one("HMGET", this.part(MANIFEST), "head", "tail"));
        return head ? [Number(head), Number(tail)] : null;
    }

    async labels(): Promise<Raw[]> {
        if (this.plan.strategy === "pages" || this.plan.strategy === "chunks") return labelsIn(await this.span());
        if (this.plan.fixedLabels.length > 0) return this.plan.fixedLabels;
        return raws(await this.one("HKEYS", this.part(MANIFEST))).sort();
    }

    async keysToRead(): Promise<Raw[]> {
        return this.readsSource ? [this.source] : this.parts(await this.labels());
    }

    /** Whether the source exists, and whether any part does. */
    async findSides(): Promise<[boolean, boolean]> {
        const labels = this.fixedOrManifest();
        const sample = this.plan.buckets ? BUCKET_SAMPLE : labels.length;
        const [source, ...found] = await this.each("EXISTS", [this.source, ...this.parts(labels.slice(0, sample))]);
        if (source || sum(found)) return [Boolean(source), sum(found) > 0];
        return [false, sum(await this.each("EXISTS", this.parts(labels.slice(sample)))) > 0];
    }

    /** Excludes other facades from the key, or from one member. The lease outlasts the holder's deadline. */
    async lock<T>(work: () => Promise<T>, member?: Raw): Promise<T> {
        const name = this.plan.lock + this.id + (member === undefined ? "" : ":" + member);
        const leaseMs = Math.floor(this.plan.deadlineMs * 1.5);
        for (;;) {
            const [taken, now] = await this.send([["SET", name, 1, "NX", "PX", leaseMs], ["TIME"]], true);
            this.lockedAtMs = milliseconds(now);
            if (taken) break;
            await sleep(Math.random() * 2);
        }
        try {
            return await work();
        } finally {
            // A command that got no answer may still arrive. Then, as when this fails, the lease runs out by itself.
            if (!this.isUnanswered) await this.one("UNLINK", name).catch(() => null);
        }
    }

    /** Locks the key against renewals, and has every write give what it touches the key's present expiry. */
    keepingExpiry<T>(work: () => Promise<T>, newKeys: Raw[] = []): Promise<T> {
        return this.lock(async () => {
            this.keptExpiry = await this.readExpiry(newKeys);
            return work().finally(() => (this.keptExpiry = undefined));
        });
    }

    /** Writes the sides in use, and answers from the one that is read. Commands on parts name labels, not keys. */
    async write(onSource: Words[], onParts: Words[]): Promise<Reply[]> {
        if (this.state === "none") return this.send(onSource);
        if (this.state === "done") onSource = [];
        const labels = [...new Set(onParts.map(command => command[1] as Raw))];
        const keys = this.parts(labels.filter(label => !this.hasOwnTtl(label)));
        if (onSource.length > 0 && this.state === "parts") keys.push(this.source);
        const own = labels.filter(label => this.hasOwnTtl(label));
        const writes = [
            ...onSource,
            ...onParts.map(([name, label, ...args]) => [name, this.part(label as Raw), ...args]),
            ...own.map(label => ["PEXPIRE", this.part(label), this.plan.ownTtlMs(label)]),
        ];
        const atomic = this.plan.dualWrites || this.plan.strategy === "json-hash";
        const replies = this.keptExpiry === undefined
            ? await this.writeAndMend(writes, keys, labels, atomic)
            : await this.send([...writes, ...expiring(keys, this.keptExpiry)], atomic);
        return this.readsSource ? replies.slice(0, onSource.length) : replies.splice(onSource.length, onParts.length);
    }

    hasOwnTtl(label: Raw): boolean {
        return this.state === "done" && this.plan.ownTtlMs(label) > 0;
    }

    // A part may lack its TTL if this write made it, or if its maker died and another key still has one.
    private async writeAndMend(writes: Words[], keys: Raw[], labels: Raw[], atomic: boolean): Promise<Reply[]> {
        const probes = keys.map(key => ["PTTL", key]);
        const replies = await this.send([...probes, ...writes, ...probes, ["PTTL", this.anyWitness()]], atomic);
        const witnessExpires = Number(replies.pop()) >= 0;
        const bare = keys.filter((_, at) =>
            replies[keys.length + writes.length + at] === NO_EXPIRY && (replies[at] !== NO_EXPIRY || witnessExpires));
        if (bare.length > 0) {
            await this.keepingExpiry(async () => {
                // The manifest may have gone with the part.
                if (this.plan.strategy === "periods") await this.write([], labels.map(listing));
                if (this.keptExpiry !== NO_EXPIRY) await this.send(expiring(bare, this.keptExpiry!));
            }, bare);
        }
        return replies.slice(keys.length);
    }

    private fixedOrManifest(): Raw[] {
        return this.plan.fixedLabels.length > 0 ? this.plan.fixedLabels : [MANIFEST];
    }

    private anyWitness(): Raw {
        if (this.trustsSource) return this.source;
        const sharing = this.plan.groups.filter(group => !group.ttlMs).map(group => group.name);
        const labels = sharing.length > 0 ? sharing : this.fixedOrManifest();
        return this.part(labels[Math.floor(Math.random() * labels.length)]);
    }

    private async witnesses(): Promise<Raw[]> {
        if (this.trustsSource) return [this.source];
        if (this.plan.strategy === "chunks" || this.plan.strategy === "json-keys") return [this.part(MANIFEST)];
        // Not a collection's manifest: it outlives the last element, and the key's expiry must not.
        return this.parts((await this.labels()).filter(label => !this.plan.ownTtlMs(label)));
    }

    private async readExpiry(newKeys: Raw[]): Promise<number> {
        const witnesses = (await this.witnesses()).filter(key => !newKeys.includes(key));
        for (;;) {
            const ttls = (await this.each("PTTL", witnesses)).map(Number);
            let longest = ttls.reduce((a, b) => Math.max(a, b), NO_KEY);
            let key = witnesses[ttls.indexOf(longest)];
            if (longest === NO_KEY && this.state === "parts" && this.plan.groups.some(group => group.ttlMs))
                [longest, key] = [Number(await this.one("PTTL", this.source)), this.source];
            if (longest < 0) return NO_EXPIRY;
            // Redis 6.2 has no PEXPIRETIME. The sum is exact if the clock did not tick in between.
            const [ttl, now, again] = await this.send([["PTTL", key], ["TIME"], ["PTTL", key]], true);
            if (ttl === again && Number(ttl) >= 0) return milliseconds(now) + Number(ttl);
        }
    }
}

export class Key {
    protected plan: Plan;
    protected begin: () => Promise<Operation>;

    constructor(plan: Plan, begin: () => Promise<Operation>) {
        this.plan = plan;
        this.begin = begin;
    }

    expire(ms: number): Promise<void> {
        return this.setExpiry(Math.max(Math.ceil(ms), 0));
    }

    persist(): Promise<void> {
        return this.setExpiry(NO_EXPIRY);
    }

    /** Deletes the whole key. */
    async clear(): Promise<void> {
        const op = await this.begin();
        if (op.state === "none") return void (await op.one("UNLINK", op.source));
        await op.lock(async () => {
            const keys = this.allKeys(op, await op.labels());
            if (!this.plan.dualWrites) await op.each("UNLINK", keys.splice(0, keys.length - 1)); // a manifest goes last
            await op.send(keys.map(key => ["UNLINK", key]), this.plan.dualWrites);
        });
    }

    private allKeys(op: Operation, labels: Raw[]): Raw[] {
        const parts = op.parts(this.plan.fixedLabels.length > 0 ? labels : [...labels, MANIFEST]);
        return op.state === "done" ? parts : [op.source, ...parts];
    }

    private async setExpiry(ms: number): Promise<void> {
        const op = await this.begin();
        if (op.state === "none")
            return void (await op.send([ms === NO_EXPIRY ? ["PERSIST", op.source] : ["PEXPIRE", op.source, ms]]));
        await op.lock(async () => {
            const keys = this.allKeys(op, (await op.labels()).filter(label => !op.hasOwnTtl(label)));
            await op.send(expiring(keys, ms === NO_EXPIRY ? ms : op.lockedAtMs + ms), this.plan.dualWrites);
        });
    }

    protected async countWith(name: string): Promise<number> {
        const op = await this.begin();
        return sum(await op.each(name, await op.keysToRead()));
    }

    protected async lookUp(name: string, data: Data[]): Promise<Reply[]> {
        const elements = data.map(raw);
        const op = await this.begin();
        const replies = await op.send(elements.map(element =>
            [name, op.readsSource ? op.source : op.part(this.plan.labelFor(element)), element]));
        const lacking = [...replies.keys()].filter(at => op.state === "split" && !replies[at]);
        const inSource = await op.send(lacking.map(at => [name, op.source, elements[at]]));
        inSource.forEach((reply, at) => (replies[lacking[at]] = reply));
        return replies;
    }

    /** Sends each part one command, with the rows of arguments that belong to it. */
    protected async writeRows(name: string, rows: Words[], elementAt = 0): Promise<Reply[]> {
        if (rows.length === 0) return [];
        const onParts = new Map<Raw, Words>();
        for (const row of rows) {
            const label = this.plan.labelFor(row[elementAt] as Raw);
            if (!onParts.has(label)) onParts.set(label, [name, label]);
            onParts.get(label)!.push(...row);
        }
        const op = await this.begin();
        return op.write([[name, op.source, ...rows.flat()]], [...onParts.values()]);
    }

    protected async writeElements(name: string, elements: Data[]): Promise<number> {
        return sum(await this.writeRows(name, elements.map(element => [raw(element)])));
    }

    /** Each page is an operation of its own. If the side that is read changes, the scan starts again. */
    protected async *pages(name: string): AsyncIterable<Uint8Array[]> {
        let [readsSource, keys, cursor]: [boolean | null, Raw[], Raw] = [null, [], "0"];
        while (readsSource === null || keys.length > 0) {
            const op = await this.begin();
            if (op.readsSource !== readsSource) {
                [readsSource, keys, cursor] = [op.readsSource, await op.keysToRead(), "0"];
                continue;
            }
            const [next, page] = (await op.one(name, keys[keys.length - 1], cursor, "COUNT", SCAN_COUNT)) as Reply[];
            cursor = raw(next);
            if (cursor === "0") keys.pop();
            yield page as Uint8Array[];
        }
    }
}

export type Field = [name: Uint8Array, value: Uint8Array];

export interface Fields {
    values: Field[];
    missing: string[]; // groups with no field: never written, expired or evicted
}

export class HashKey extends Key {
    async get(field: Data): Promise<Uint8Array | null> {
        return (await this.getMany([field]))[0];
    }

    getMany(fields: Data[]): Promise<(Uint8Array | null)[]> {
        return this.lookUp("HGET", fields) as Promise<(Uint8Array | null)[]>;
    }

    /** Reads these field groups, or all of them. */
    async getGroups(...names: Data[]): Promise<Fields> {
        let missing = names.length > 0 ? names.map(raw) : this.plan.fixedLabels;
        check(this.plan.strategy === "groups" && missing.every(name => this.plan.fixedLabels.includes(name)),
            "The plan has no such group.");
        const op = await this.begin();
        const values: Field[] = [];
        const read = async (keys: Raw[]) => {
            const present = new Set<Raw>();
            for (const field of (await op.each("HGETALL", keys)).flatMap(pairs)) {
                const label = this.plan.labelFor(raw(field[0]));
                if (missing.includes(label)) values.push(field);
                present.add(label);
            }
            missing = missing.filter(name => !present.has(name));
        };
        await read(op.readsSource ? [op.source] : op.parts(missing));
        if (missing.length > 0 && op.state === "split") await read([op.source]);
        return { values, missing: missing.map(name => new TextDecoder().decode(bytesOf(name))) };
    }

    async contains(field: Data): Promise<boolean> {
        return sum(await this.lookUp("HEXISTS", [field])) > 0;
    }

    /** Says whether the field is new. */
    async set(field: Data, value: Data): Promise<boolean> {
        return (await this.setMany([[field, value]])) > 0;
    }

    async setMany(values: Iterable<[Data, Data]>): Promise<number> {
        return sum(await this.writeRows("HSET", [...values].map(([field, value]) => [raw(field), utf8(value)])));
    }

    delete(...fields: Data[]): Promise<number> {
        return this.writeElements("HDEL", fields);
    }

    async increment(field: Data, by = 1): Promise<number> {
        return sum(await this.writeRows("HINCRBY", [[raw(field), by]]));
    }

    count(): Promise<number> {
        return this.countWith("HLEN");
    }

    async *scan(): AsyncIterable<Field> {
        for await (const page of this.pages("HSCAN")) yield* pairs(page);
    }
}

export class SetKey extends Key {
    add(...members: Data[]): Promise<number> {
        return this.writeElements("SADD", members);
    }

    remove(...members: Data[]): Promise<number> {
        return this.writeElements("SREM", members);
    }

    async contains(member: Data): Promise<boolean> {
        return sum(await this.lookUp("SISMEMBER", [member])) > 0;
    }

    count(): Promise<number> {
        return this.countWith("SCARD");
    }

    async *scan(): AsyncIterable<Uint8Array> {
        for await (const page of this.pages("SSCAN")) yield* page;
    }
}

export interface Scored {
    member: Uint8Array;
    score: number;
}

export class SortedSetKey extends Key {
    async add(member: Data, score: number): Promise<void> {
        await this.change("ZADD", raw(member), score);
    }

    async increment(member: Data, by = 1): Promise<number> {
        return scoreIn(await this.change("ZINCRBY", raw(member), by))!;
    }

    async remove(data: Data): Promise<boolean> {
        if (this.plan.buckets) return (await this.writeElements("ZREM", [data])) > 0;
        const member = raw(data);
        const op = await this.begin();
        if (op.state === "none") return (await op.one("ZREM", op.source, member)) === 1;
        return op.lock(async () => {
            const [, holders] = await this.find(op, await op.labels(), member);
            return sum(await op.write([["ZREM", op.source, member]], holders.map(each => ["ZREM", each, member]))) > 0;
        }, member);
    }

    async score(member: Data): Promise<number | null> {
        if (this.plan.buckets) return scoreIn((await this.lookUp("ZSCORE", [member]))[0]);
        const op = await this.begin();
        if (op.readsSource) return scoreIn(await op.one("ZSCORE", op.source, utf8(member)));
        // A member that is moving between parts can slip past one look.
        const look = async () => (await this.find(op, await op.labels(), raw(member)))[0];
        return (await look()) ?? look();
    }

    count(): Promise<number> {
        return this.countWith("ZCARD");
    }

    /** Lowest first, both ends included. A negative limit is none. */
    async rangeByScore(low: number, high: number, limit = -1): Promise<Scored[]> {
        const args = [scoreText(low), scoreText(high), "WITHSCORES", "LIMIT", 0, limit];
        const op = await this.begin();
        const keys = op.readsSource ? [op.source] : op.parts(this.between(await op.labels(), low, high));
        return merged(await op.each("ZRANGEBYSCORE", keys, ...args)).slice(0, limit < 0 ? undefined : limit);
    }

    async top(count: number): Promise<Scored[]> {
        if (count <= 0) return [];
        const op = await this.begin();
        const replies = await op.each("ZREVRANGE", await op.keysToRead(), 0, count - 1, "WITHSCORES");
        return merged(replies).reverse().slice(0, count);
    }

    async *scan(): AsyncIterable<Scored> {
        for await (const page of this.pages("ZSCAN")) yield* merged([page]);
    }

    private between(labels: Raw[], low: number, high: number): Raw[] {
        if (this.plan.buckets) return labels;
        const inOrder = (a: Raw, b: Raw) => a.length < b.length || (a.length === b.length && a <= b);
        const [first, last] = [this.plan.labelFor("", low), this.plan.labelFor("", high)];
        return labels.filter(label => inOrder(first, label) && inOrder(label, last));
    }

    /** The member's score, and every part that may hold it. */
    private async find(op: Operation, labels: Raw[], member: Raw): Promise<[number | null, Raw[]]> {
        const replies = await op.each("ZSCORE", [...op.parts(labels), ...(op.trustsSource ? [op.source] : [])], member);
        const holders = new Set(labels.filter((_, at) => replies[at] !== null));
        const score = scoreIn(op.readsSource ? replies[labels.length] : replies.find(each => each !== null) ?? null);
        // Keycleave may be copying it there at this moment.
        if (score !== null) holders.add(this.plan.labelFor(member, score));
        return [score, [...holders]];
    }

    private async change(name: string, member: Raw, amount: number): Promise<Reply> {
        if (this.plan.buckets) return (await this.writeRows(name, [[scoreText(amount), member]], 1))[0];
        const op = await this.begin();
        const asAsked = [name, op.source, scoreText(amount), member];
        if (op.state === "none") return op.one(...asAsked);
        return op.lock(async () => {
            const labels = await op.labels();
            const [old, holders] = await this.find(op, labels, member);
            const score = name === "ZINCRBY" ? amount + (old ?? 0) : amount;
            const row = [scoreText(score), member];
            const label = this.plan.labelFor(member, score);
            const onSource = [op.readsSource ? asAsked : ["ZADD", op.source, ...row]];
            const leaving = holders.filter(holder => holder !== label).map(holder => ["ZREM", holder, member]);
            const move = async () => {
                if (!labels.includes(label)) await op.write([], [listing(label)]);
                const arriving = [["ZADD", label, ...row]];
                const replies = await op.write(onSource, this.plan.dualWrites ? [...arriving, ...leaving] : arriving);
                // A failure between the two must not lose the member.
                if (!this.plan.dualWrites && leaving.length > 0) await op.write([], leaving);
                return op.readsSource ? replies[0] : row[0];
            };
            return leaving.length > 0 || !labels.includes(label) ? op.keepingExpiry(move) : move();
        }, member);
    }
}

/** A queue. Parts are only made and dropped under the lock, so that pushes and pops within one need none. */
export class ListKey extends Key {
    async push(data: Data): Promise<void> {
        const item = utf8(data);
        const name = this.plan.pushesLeft ? "LPUSH" : "RPUSH";
        const op = await this.begin();
        if (op.readsSource) return void (await op.one(name, op.source, item));
        if (this.plan.strategy === "pages") return this.pushToPage(op, name, item);
        const label = this.plan.labelFor(raw(item));
        if (await op.one(name + "X", op.part(label), item)) return;
        await op.keepingExpiry(async () => {
            await op.write([], [listing(label)]);
            await op.write([], [[name, label, item]]);
        });
    }

    /** Takes the oldest item. */
    async pop(): Promise<Uint8Array | null> {
        const name = this.plan.pushesLeft ? "RPOP" : "LPOP";
        const op = await this.begin();
        if (op.readsSource) return (await op.one(name, op.source)) as Uint8Array | null;
        for (;;) {
            const [oldest, next] = await this.twoOldest(op);
            const item = oldest ? await op.one(name, op.part(oldest)) : null;
            if (item !== null || !next) return item as Uint8Array | null;
            await op.lock(async () => {
                const now = await this.twoOldest(op);
                if (now[0] !== oldest || now[1] !== next || (await op.one("EXISTS", op.part(oldest)))) return;
                if (this.plan.strategy !== "pages") await op.one("HDEL", op.part(MANIFEST), oldest);
                else await op.one("HSET", op.part(MANIFEST), this.plan.pushesLeft ? "tail" : "head", next);
            });
        }
    }

    count(): Promise<number> {
        return this.countWith("LLEN");
    }

    /** Oldest first. */
    async items(offset: number, limit: number): Promise<Uint8Array[]> {
        const op = await this.begin();
        const left = this.plan.pushesLeft;
        const keys = await op.keysToRead();
        if (left && this.plan.strategy === "pages") keys.reverse();
        const reads: Words[] = [];
        (await op.each("LLEN", keys)).map(Number).forEach((length, at) => {
            const [first, last] = [Math.max(offset, 0), Math.min(offset + limit, length) - 1];
            if (first <= last) reads.push(["LRANGE", keys[at], ...(left ? [-1 - last, -1 - first] : [first, last])]);
            offset -= length;
        });
        return ((await op.send(reads)) as Uint8Array[][]).flatMap(items => (left ? items.reverse() : items));
    }

    private async twoOldest(op: Operation): Promise<Raw[]> {
        if (this.plan.strategy !== "pages") return (await op.labels()).slice(0, 2);
        const [head, tail] = (await op.span()) ?? [0, -1];
        if (this.plan.pushesLeft) return numbers(Math.max(head, tail - 1), tail).reverse();
        return numbers(head, Math.min(head + 1, tail));
    }

    private async pushToPage(op: Operation, name: string, item: Uint8Array): Promise<void> {
        const [end, endName, step] = this.plan.pushesLeft ? [0, "head", -1] : [1, "tail", 1];
        let page = (await op.span())?.[end];
        let length = page === undefined ? 0 : Number(await op.one(name + "X", op.part(String(page)), item));
        if (length === 0) {
            await op.keepingExpiry(async () => {
                const span = (await op.span()) ?? [0, 0];
                page = span[end];
                await op.write([], [["HSET", MANIFEST, "head", span[0], "tail", span[1]]]);
                length = sum(await op.write([], [[name, String(page), item]]));
            });
        }
        if (length < this.plan.pageSize) return;
        // The item is in. If the page cannot be turned now, the next push turns it.
        await op.keepingExpiry(async () => {
            if ((await op.span())?.[end] === page) await op.write([], [["HSET", MANIFEST, endName, page! + step]]);
        }).catch(() => null);
    }
}

/** Writes keep the key's expiry. A property's value is JSON text. */
export class StringKey extends Key {
    async get(): Promise<Uint8Array | null> {
        const op = await this.begin();
        if (op.readsSource) return (await op.one("GET", op.source)) as Uint8Array | null;
        try {
            return await this.assemble(op);
        } catch (error) {
            if (!(error instanceof PartMissing)) throw error;
            return op.lock(() => this.assemble(op)); // a writer may be half way
        }
    }

    async set(value: Data): Promise<void> {
        if (this.plan.strategy === "chunks") return this.setChunks(utf8(value));
        const properties = this.parse(raw(value));
        const op = await this.begin();
        if (op.readsSource) return void (await op.lock(() => op.one("SET", op.source, utf8(value), "KEEPTTL")));
        await op.keepingExpiry(async () => {
            if (this.plan.strategy === "json-hash") {
                const fields = [...properties].map(pair => ["HSET", "fields", ...pair]);
                return op.write([], [["UNLINK", "fields"], ...fields]);
            }
            const gone = (await op.labels()).filter(label => !properties.has(label));
            await op.write([], [...properties.keys()].map((name, place) => ["HSET", MANIFEST, name, place]));
            await op.write([], [...properties].map(pair => ["SET", ...pair]));
            return this.dropProperties(op, gone);
        });
    }

    async getProperty(data: Data): Promise<Uint8Array | null> {
        const [name] = this.property(data, "0");
        const op = await this.begin();
        if (op.readsSource) {
            const value = (await this.parseSource(op)).get(name);
            return value === undefined ? null : bytesOf(value);
        }
        const read = this.plan.strategy === "json-hash" ? ["HGET", op.part("fields"), name] : ["GET", op.part(name)];
        return (await op.one(...read)) as Uint8Array | null;
    }

    async setProperty(data: Data, json: Data): Promise<void> {
        const [name, value] = this.property(data, json);
        const op = await this.begin();
        if (op.readsSource) return this.editSource(op, properties => Boolean(properties.set(name, value)));
        if (this.plan.strategy === "json-hash") return void (await op.write([], [["HSET", "fields", name, value]]));
        if (await op.one("SET", op.part(name), value, "XX", "KEEPTTL")) return;
        await op.keepingExpiry(async () => {
            const last = raws(await op.one("HVALS", op.part(MANIFEST))).reduce((a, b) => Math.max(a, Number(b)), -1);
            await op.write([], [["HSETNX", MANIFEST, name, last + 1]]);
            await op.write([], [["SET", name, value]]);
        });
    }

    async deleteProperty(data: Data): Promise<void> {
        const [name] = this.property(data, "0");
        const op = await this.begin();
        if (op.readsSource) await this.editSource(op, properties => properties.delete(name));
        else if (this.plan.strategy === "json-hash") await op.one("HDEL", op.part("fields"), name);
        else await op.lock(() => this.dropProperties(op, [name]));
    }

    private parse(object: Raw): Map<Raw, Raw> {
        const properties = splitObject(object);
        check(this.plan.strategy !== "json-keys" || !properties.has(MANIFEST),
            "A property cannot be called __manifest.");
        return properties;
    }

    private property(name: Data, value: Data): [Raw, Raw] {
        check(this.plan.strategy !== "chunks", "This plan is not for a JSON object.");
        const properties = [...this.parse(joinObject([[raw(name), raw(value)]]))];
        check(properties.length === 1, "This is not one JSON value.");
        return properties[0];
    }

    private async parseSource(op: Operation): Promise<Map<Raw, Raw>> {
        return this.parse(raw(await op.one("GET", op.source)) || "{}");
    }

    private editSource(op: Operation, changes: (properties: Map<Raw, Raw>) => boolean): Promise<void> {
        return op.lock(async () => {
            const properties = await this.parseSource(op);
            if (changes(properties)) await op.one("SET", op.source, joinObject([...properties]), "KEEPTTL");
        });
    }

    private async dropProperties(op: Operation, names: Raw[]): Promise<Reply[]> {
        await op.each("UNLINK", op.parts(names));
        return op.send(names.map(name => ["HDEL", op.part(MANIFEST), name]));
    }

    private async assemble(op: Operation): Promise<Uint8Array | null> {
        const getAll = async (labels: Raw[]) => {
            const values = await op.each("GET", op.parts(labels));
            if (values.includes(null)) throw new PartMissing("A part of the value is gone. It may have been evicted.");
            return values as Uint8Array[];
        };
        if (this.plan.strategy === "chunks") {
            const span = await op.span();
            return span && Buffer.concat(await getAll(labelsIn(span)));
        }
        const isHash = this.plan.strategy === "json-hash";
        const properties = pairs(await op.one("HGETALL", op.part(isHash ? "fields" : MANIFEST))).map(raws);
        properties.sort((a, b) => (isHash ? compare(a[0], b[0]) : Number(a[1]) - Number(b[1])));
        if (!isHash) (await getAll(properties.map(([name]) => name))).forEach((v, at) => (properties[at][1] = raw(v)));
        return properties.length > 0 ? bytesOf(joinObject(properties)) : null;
    }

    private async setChunks(value: Uint8Array): Promise<void> {
        const op = await this.begin();
        if (op.readsSource) return void (await op.one("SET", op.source, value, "KEEPTTL"));
        const size = this.plan.chunkBytes;
        await op.keepingExpiry(async () => {
            const old = await op.span();
            // No number is used twice, even after a deletion, so a reader never mixes two values.
            const head = old ? old[1] + 1 : op.lockedAtMs;
            const tail = head + Math.max(Math.ceil(value.length / size) - 1, 0);
            const chunk = (at: number) => value.subarray(at * size, (at + 1) * size);
            await op.write([], numbers(head, tail).map((label, at) => ["SET", label, chunk(at)]));
            await op.write([], [["HSET", MANIFEST, "head", head, "tail", tail, "bytes", value.length]]);
            await op.each("UNLINK", op.parts(labelsIn(old)));
        });
    }
}

function check(holds: boolean, otherwise: string): void {
    if (!holds) throw new RangeError(otherwise);
}

function utf8(data: Data): Uint8Array {
    return typeof data === "string" ? Buffer.from(data) : data;
}

function raw(reply: Reply): Raw {
    return Buffer.from((reply ?? "") as Data).toString("latin1");
}

function raws(reply: Reply): Raw[] {
    return (reply as Reply[]).map(raw);
}

function bytesOf(text: Raw): Buffer {
    return Buffer.from(text, "latin1");
}

/** Null if the bytes are not UTF-8. */
function decoded(text: Raw): string | null {
    const bytes = bytesOf(text);
    return isUtf8(bytes) ? bytes.toString() : null;
}

function encode(words: Words): Command {
    return words.map(word => {
        if (typeof word === "number") return String(word);
        return typeof word === "string" && /[\x80-\xff]/.test(word) ? bytesOf(word) : word;
    });
}

function pairs(reply: Reply): Field[] {
    const words = reply as Uint8Array[];
    return Array.from({ length: words.length / 2 }, (_, at) => [words[2 * at], words[2 * at + 1]]);
}

function sum(replies: Reply[]): number {
    return replies.reduce<number>((total, reply) => total + Number(reply), 0);
}

function compare<T>(a: T, b: T): number {
    return Number(a > b) - Number(a < b);
}

function numbers(first: number, last: number): Raw[] {
    return Array.from({ length: last - first + 1 }, (_, at) => String(first + at));
}

function labelsIn(span: Span | null): Raw[] {
    return span ? numbers(...span) : [];
}

function scoreText(score: number): string {
    check(!Number.isNaN(score), "A score must be a number.");
    return String(score).replace("Infinity", "inf");
}

function scoreIn(reply: Reply): number | null {
    return reply === null ? null : Number(raw(reply).replace("inf", "Infinity"));
}

function milliseconds(timeReply: Reply): number {
    const [seconds, microseconds] = raws(timeReply).map(Number);
    return seconds * 1000 + Math.floor(microseconds / 1000);
}

function listing(label: Raw): Words {
    return ["HSET", MANIFEST, label, 1];
}

function expiring(keys: Raw[], atMs: number): Words[] {
    return keys.map(key => (atMs === NO_EXPIRY ? ["PERSIST", key] : ["PEXPIREAT", key, atMs]));
}

/** Lowest first. */
function merged(replies: Reply[]): Scored[] {
    const all = new Map<Raw, Scored>();
    for (const [member, score] of replies.flatMap(pairs)) all.set(raw(member), { member, score: scoreIn(score)! });
    return [...all].sort((a, b) => compare(a[1].score, b[1].score) || compare(a[0], b[0])).map(entry => entry[1]);
}

function javaHash(element: Raw): number {
    return (decoded(element) ?? element).split("").reduce((code, unit) => (code * 31 + unit.charCodeAt(0)) | 0, 0);
}

function matches(pattern: Raw, name: Raw): boolean {
    const [first, ...middle] = pattern.split("*");
    const last = middle.pop();
    if (last === undefined || !name.startsWith(first)) return pattern === name;
    let at = first.length;
    for (const piece of middle) {
        at = name.indexOf(piece, at);
        if (at < 0) return false;
        at += piece.length;
    }
    return name.slice(at).endsWith(last);
}

/** Each property's decoded name, and its value as it was written. */
function splitObject(object: Raw): Map<Raw, Raw> {
    const text = decoded(object) ?? "";
    try {
        check(JSON.parse(text) && text.trimStart().startsWith("{"), "");
    } catch {
        throw new RangeError("This is not a JSON object.");
    }
    const properties = new Map<Raw, Raw>();
    let [depth, start, colon, isInString] = [0, 0, 0, false];
    for (let at = 0; at < text.length; at++) {
        const c = text[at];
        if (c === "\\") at++;
        else if (c === '"') isInString = !isInString;
        if (isInString) continue;
        if (depth === 1 && c === ":") colon = at;
        if (depth === 1 && (c === "," || c === "}") && colon > start)
            properties.set(raw(JSON.parse(text.slice(start, colon))), raw(text.slice(colon + 1, at).trim()));
        if (c === "{" || c === "[") depth++;
        else if (c === "}" || c === "]") depth--;
        if (depth === 1 && (c === "{" || c === ",")) start = at + 1;
    }
    return properties;
}

function joinObject(properties: Raw[][]): Raw {
    const escape = (found: Raw) => "\\u" + found.charCodeAt(0).toString(16).padStart(4, "0");
    return `{${properties.map(([name, value]) => `"${name.replace(/["\\\x00-\x1f]/g, escape)}":${value}`).join(",")}}`;
}
