import { Client, Command, Reply } from "./keycleave.js";

export function nodeRedis(client: any): Client {
    // Commands that are queued in one turn of the event loop go out together, with nothing between them.
    const pipeline = (commands: Command[]): Promise<Reply[]> => Promise.all(commands.map(command =>
        client.sendCommand(command.map(word => Buffer.from(word)), { returnBuffers: true })));
    return {
        pipeline,
        async transaction(commands) {
            const replies = (await pipeline([["MULTI"], ...commands, ["EXEC"]])).pop() as Reply[];
            for (const reply of replies) if (reply instanceof Error) throw reply;
            return replies;
        },
    };
}
