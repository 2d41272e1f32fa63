package keycleave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keycleave's runtime for copies of a hot key, for Java 8 and later. The same for every job. Threads may share one.
 *
 * <p>The key stays the truth. A copy is read only while the stamp beside it lives, which is for staleMs from before the
 * key was read. So no read is older than that, even if a writer dies half way or knows nothing of the copies.
 */
public final class KeycleaveCopies {
    /** Replies are null, Long, byte[] or a List of them, as in RESP2. Throw on an error reply, and never send twice. */
    public interface Client {
        /** Each command has one key, its second word. The keys may be in different slots. */
        List<Object> pipeline(List<byte[][]> commands);

        /** Runs them in MULTI and EXEC, on the node that holds the first command's key. */
        List<Object> transaction(List<byte[][]> commands);
    }

    /** Each character of a name stands for one byte. */
    public static final class Plan {
        final String key;
        final String marker;
        final String job;
        final long staleMs;
        final String[] copies;

        Plan(String key, String marker, String job, long staleMs, String[] copies) {
            this.key = key;
            this.marker = marker;
            this.job = job;
            this.staleMs = staleMs;
            this.copies = copies;
        }
    }

    private static final class Marker {
        final long asked = System.nanoTime();
        boolean inUse;
    }

    private final Plan plan;
    private final Client client;
    private volatile Marker marker;

    public KeycleaveCopies(Plan plan, Client client) {
        this.plan = plan;
        this.client = client;
    }

    /**
     * Runs a command that only reads on any one copy, or else on the key. Do not use it to scan. An argument is a
     * byte[], or is sent as text in UTF-8.
     */
    public Object read(String name, Object... arguments) {
        try {
            Marker seen = marker();
            if (seen.inUse) {
                String copy = plan.copies[ThreadLocalRandom.current().nextInt(plan.copies.length)];
                List<Object> replies = client.pipeline(Arrays.asList(
                    command("EXISTS", copy + ":fresh", bytes(copy)), command(name, copy, arguments)));
                if ((Long) replies.get(0) == 2) {
                    return replies.get(1);
                }
                if (call("SET", copy + ":lock", "1", "NX", "PX", plan.staleMs / 2) != null) {
                    refresh(seen, copy);
                }
            }
        } catch (RuntimeException failure) {
            // The key can still answer.
        }
        return call(name, plan.key, arguments);
    }

    /** Runs a command on the key, and then refreshes every copy. */
    public Object write(String name, Object... arguments) {
        Object reply = call(name, plan.key, arguments);
        try {
            Marker seen = marker();
            if (seen.inUse) {
                refresh(seen, plan.copies);
            }
        } catch (RuntimeException failure) {
            // The write is made, and a copy that missed it stops being read.
        }
        return reply;
    }

    private static byte[] bytes(String name) {
        return name.getBytes(ISO_8859_1);
    }

    private static String text(Object reply) {
        return reply instanceof byte[] ? new String((byte[]) reply, ISO_8859_1) : String.valueOf(reply);
    }

    private static byte[][] command(String name, String key, Object... arguments) {
        byte[][] words = new byte[arguments.length + 2][];
        words[0] = bytes(name);
        words[1] = bytes(key);
        for (int i = 0; i < arguments.length; i++) {
            Object word = arguments[i];
            words[i + 2] = word instanceof byte[] ? (byte[]) word : word.toString().getBytes(UTF_8);
        }
        return words;
    }

    private Object call(String name, String key, Object... arguments) {
        return client.pipeline(Collections.singletonList(command(name, key, arguments))).get(0);
    }

    private long msLeft(long start) {
        return plan.staleMs - 1 - (System.nanoTime() - start) / 1_000_000;
    }

    private Marker marker() {
        Marker seen = marker;
        if (seen == null || msLeft(seen.asked) < plan.staleMs / 2) {
            seen = new Marker();
            seen.inUse = text(call("HGET", plan.marker, "copies")).equals(plan.job);
            marker = seen;
        }
        return seen;
    }

    // How to write all of a key, how to measure it, and how to read it.
    private static Object[] wayFor(String type) {
        switch (type) {
            case "hash": return new Object[] {"HSET", "HLEN", "HGETALL"};
            case "list": return new Object[] {"RPUSH", "LLEN", "LRANGE", "0", "-1"};
            case "set": return new Object[] {"SADD", "SCARD", "SMEMBERS"};
            case "zset": return new Object[] {"ZADD", "ZCARD", "ZRANGE", "0", "-1", "WITHSCORES"};
            default: return new Object[] {"SET", "STRLEN", "GET"};
        }
    }

    private void refresh(Marker seen, String... copies) {
        long start = System.nanoTime();
        Object[] way = wayFor(text(call("TYPE", plan.key)));
        // A key that has outgrown its copies is not read whole, and answers for itself.
        boolean isSmall = (Long) call((String) way[1], plan.key) <= (way[0].equals("SET") ? 1 << 20 : 5000);
        List<Object> replies = !isSmall ? Arrays.<Object>asList(-1L, null) : client.transaction(Arrays.asList(
            command("PTTL", plan.key), command((String) way[2], plan.key, Arrays.copyOfRange(way, 3, way.length))));
        long ttl = (Long) replies.get(0);
        List<Object> words = new ArrayList<>();
        if (replies.get(1) instanceof List) {
            words.addAll((List<?>) replies.get(1));
        } else if (replies.get(1) != null) {
            words.add(replies.get(1));
        }
        if (way[0].equals("ZADD")) {
            Collections.reverse(words); // which puts each score before its member
        }
        for (String copy : copies) {
            long left = msLeft(start);
            if (msLeft(seen.asked) <= 0) { // the job may be removing the copies
                return;
            }
            List<byte[][]> commands = new ArrayList<>();
            commands.add(command("DEL", copy, bytes(copy + ":fresh")));
            if (!words.isEmpty()) {
                commands.add(command((String) way[0], copy, words.toArray()));
                commands.add(command("SET", copy + ":fresh", "1", "PX", left));
                if (ttl >= 0) {
                    commands.add(command("PEXPIRE", copy, ttl));
                }
            }
            client.transaction(commands);
        }
    }
}
