import { RESP_TYPES, type RedisClientType } from "redis";
import type { Client, Command, Reply } from "./keycleave.ts";

export function nodeRedis(client: RedisClientType<{}, {}, {}, 2>): Client {
    if (client.options.RESP !== 2) throw new TypeError("Create the client with { RESP: 2, disableOfflineQueue: true }.");
    const options = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };
    // Commands that are queued in one turn of the event loop go out together, with nothing between them.
    const pipeline = (commands: Command[]) => Promise.all(commands.map(command =>
        client.sendCommand<Reply>(command.map(word => Buffer.from(word)), options)));
    return {
        pipeline,
        async transaction(commands) {
            const replies = (await pipeline([["MULTI"], ...commands, ["EXEC"]])).pop() as Reply[];
            for (const reply of replies) if (reply instanceof Error) throw reply;
            return replies;
        },
    };
}
