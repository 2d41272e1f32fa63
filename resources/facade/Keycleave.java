package keycleave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.CRC32;

/**
 * Keycleave's runtime for Java 8 and later: one logical key, whatever its layout. The same for every plan.
 * Make one instance for each plan and share it between threads.
 *
 * <p>Inside this file a String holds bytes, one to a char.
 */
public final class Keycleave {
    private static final String MANIFEST = "__manifest";
    private static final long NO_EXPIRY = -1; // as PTTL has these two
    private static final long NO_KEY = -2;
    private static final double LAST_MS = 253402300799999.0; // of the year 9999
    private static final int BUCKET_SAMPLE = 32; // a key that was worth splitting leaves hardly any bucket empty
    private static final int SCAN_COUNT = 500;

    /** Replies are null, Long, byte[] or a List of them, as in RESP2. Throw on an error reply, and never send twice. */
    public interface Client {
        /** Each command has one key, its second word. The keys may be in different slots. */
        List<Object> pipeline(List<byte[][]> commands);

        /** Runs them in MULTI and EXEC, on the node that holds the first command's key. */
        List<Object> transaction(List<byte[][]> commands);
    }

    /** A write may or may not have been made. */
    public static final class OutcomeUnknown extends RuntimeException {
        private static final long serialVersionUID = 1;

        OutcomeUnknown() {
            super("Outcome unknown: the operation passed its deadline.");
        }
    }

    public static final class MarkerLost extends RuntimeException {
        private static final long serialVersionUID = 1;

        MarkerLost() {
            super("The split's marker is gone, and the keys do not show which side to use. "
                + "Restore it with Keycleave or, after a rollback, make a new facade.");
        }
    }

    public static final class PartMissing extends RuntimeException {
        private static final long serialVersionUID = 1;

        PartMissing() {
            super("A part of the value is gone. It may have been evicted.");
        }
    }

    /** A name or value. Unlike an array, it can be compared and used as a key. Text is UTF-8. */
    public static final class Bytes {
        public static final Bytes NO_ID = new Bytes("");

        private final String raw;

        private Bytes(String raw) {
            this.raw = raw;
        }

        public static Bytes of(String text) {
            return of(text.getBytes(UTF_8));
        }

        public static Bytes of(byte[] bytes) {
            return new Bytes(new String(bytes, ISO_8859_1));
        }

        public byte[] toArray() {
            return raw.getBytes(ISO_8859_1);
        }

        @Override
        public String toString() {
            return new String(toArray(), UTF_8);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Bytes && raw.equals(((Bytes) other).raw);
        }

        @Override
        public int hashCode() {
            return raw.hashCode();
        }
    }

    static final class Group {
        final String name;
        final long ttlMs; // 0 if it expires with the key
        final List<String> patterns; // none for the group that takes the rest

        Group(String name, long ttlMs, String... patterns) {
            this.name = name;
            this.ttlMs = ttlMs;
            this.patterns = Arrays.asList(patterns);
        }
    }

    public static final class Plan {
        private static final Pattern TIME = Pattern.compile("[ \":=]*(?:(\\d{4}-\\d\\d-\\d\\d)|(\\d{1,15})(?!\\d))");

        String type, strategy, source, template, lock, timeAfter = "";
        String marker = ""; // empty in the final form
        long deadlineMs, buckets, msPerUnit, utcOffsetMs, pageSize, chunkBytes;
        boolean isFamily, dualWrites, javaHash, monthly, pushesLeft;
        Group[] groups = {};
        double[] bounds = {};

        Plan() {}

        boolean is(String... strategies) {
            return Arrays.asList(strategies).contains(strategy);
        }

        /** Empty where a manifest lists the labels. */
        List<String> fixedLabels() {
            if (is("json-hash")) return singletonList("fields");
            if (is("groups")) return mapped(Arrays.asList(groups), group -> group.name);
            return new Span(0, is("score-ranges") ? bounds.length : buckets - 1).labels();
        }

        long ownTtlMs(String label) {
            for (Group group : groups) {
                if (group.name.equals(label)) return group.ttlMs;
            }
            return 0;
        }

        String labelFor(String element, double score) {
            if (is("buckets")) return Long.toString(Math.floorMod(hashOf(element), buckets));
            if (is("groups")) return groupFor(element);
            if (is("score-ranges")) return Long.toString(Arrays.stream(bounds).filter(each -> each <= score).count());
            return type.equals("list") ? periodIn(element) : periodOf(score);
        }

        private long hashOf(String element) {
            if (javaHash) {
                String text = decoded(element);
                return (text == null ? element : text).hashCode();
            }
            CRC32 crc = new CRC32();
            crc.update(element.getBytes(ISO_8859_1));
            return crc.getValue();
        }

        private String groupFor(String element) {
            String rest = null;
            for (Group group : groups) {
                if (group.patterns.stream().anyMatch(pattern -> matches(pattern, element))) return group.name;
                if (group.patterns.isEmpty()) rest = group.name;
            }
            return rest;
        }

        private String periodOf(double moment) {
            long ms = (long) Math.min(Math.max(moment * msPerUnit + utcOffsetMs, 0), LAST_MS);
            return cut(LocalDate.ofEpochDay(ms / 86_400_000).toString());
        }

        private String periodIn(String item) {
            int start = item.indexOf(timeAfter);
            Matcher found = TIME.matcher(start < 0 ? "" : item.substring(start + timeAfter.length()));
            if (!found.lookingAt()) return "undated";
            return found.group(1) != null ? cut(found.group(1)) : periodOf(Long.parseLong(found.group(2)));
        }

        private String cut(String day) {
            return monthly ? day.substring(0, 7) : day;
        }
    }

    private static final class Reading {
        final long askedAt = System.nanoTime();
        final Map<String, String> inferred = new ConcurrentHashMap<>(); // without a marker, by id
        String state; // empty if there is no marker
    }

    private final Plan plan;
    private final Client client;
    private final List<String> fixedLabels;
    private volatile Reading reading;
    private volatile String lastState = "none";

    public Keycleave(Plan plan, Client client) {
        this.plan = plan;
        this.client = client;
        this.fixedLabels = plan.fixedLabels();
    }

    // The id is Bytes.NO_ID unless the plan is for a family.

    public HashKey hash(Bytes id) {
        return new HashKey(id);
    }

    public SetKey set(Bytes id) {
        return new SetKey(id);
    }

    public SortedSetKey sortedSet(Bytes id) {
        return new SortedSetKey(id);
    }

    public ListKey list(Bytes id) {
        return new ListKey(id);
    }

    public StringKey string(Bytes id) {
        return new StringKey(id);
    }

    private Operation begin(String id) {
        if (plan.marker.isEmpty()) return new Operation(id, System.nanoTime(), "done");
        Reading last = reading;
        if (last == null || msSince(last.askedAt) >= plan.deadlineMs / 4) last = readMarker();
        Operation op = new Operation(id, last.askedAt, last.inferred.getOrDefault(id, last.state));
        if (!op.state.isEmpty()) return op;
        boolean[] exists = op.findSides();
        if (exists[1]) { // a job may have begun since the marker was read
            Reading again = readMarker();
            if (!again.state.isEmpty()) return new Operation(id, again.askedAt, again.state);
        }
        op.state = infer(exists[0], exists[1]);
        last.inferred.put(id, op.state);
        return op;
    }

    private Reading readMarker() {
        Reading fresh = new Reading();
        List<String> words = raws(client.pipeline(encoded(command("HMGET", plan.marker, "job", "state"))).get(0));
        fresh.state = words.get(1) != null ? words.get(1) : words.get(0) != null ? "none" : "";
        check(fresh.state.matches(plan.dualWrites ? "|none|dual|split|parts|done" : "|none|done"),
            "The marker belongs to another plan. Generate this code again.");
        if (!fresh.state.isEmpty()) lastState = fresh.state;
        reading = fresh;
        return fresh;
    }

    // A rollback removes the parts before the marker, and a retired source does not exist.
    private String infer(boolean hasSource, boolean hasParts) {
        if (hasSource != hasParts) return lastState = hasParts ? "done" : "none";
        if (hasParts || lastState.equals("done")) throw new MarkerLost();
        return "none";
    }

    /** The numbers of the pages or chunks. */
    private static final class Span {
        final long head, tail;

        Span(long head, long tail) {
            this.head = head;
            this.tail = tail;
        }

        boolean isEmpty() {
            return tail < head;
        }

        List<String> labels() {
            return LongStream.rangeClosed(head, tail).mapToObj(Long::toString).collect(Collectors.toList());
        }
    }

    /** All that is sent on the strength of one reading of the marker. */
    private final class Operation {
        final String source;
        String state;
        long lockedAtMs; // by the server's clock
        private final String id;
        private final long askedAt;
        private boolean isUnanswered;
        private Long keptExpiry;

        Operation(String id, long askedAt, String state) {
            this.id = id;
            this.askedAt = askedAt;
            this.state = state;
            this.source = plan.isFamily ? plan.source.replace("*", id) : plan.source;
        }

        boolean isAt(String... states) {
            return Arrays.asList(states).contains(state);
        }

        boolean readsSource() {
            return isAt("none", "dual");
        }

        List<Object> send(List<Object[]> commands, boolean atomic) {
            if (commands.isEmpty()) return emptyList();
            List<byte[][]> words = encoded(commands);
            if (msSince(askedAt) >= plan.deadlineMs) throw new OutcomeUnknown();
            isUnanswered = true;
            List<Object> replies = atomic ? client.transaction(words) : client.pipeline(words);
            isUnanswered = false;
            return replies;
        }

        Object one(Object... words) {
            return send(command(words), false).get(0);
        }

        List<Object> each(String name, List<String> keys, Object... args) {
            return send(forEach(name, keys, args), false);
        }

        String part(String label) {
            StringBuilder name = new StringBuilder();
            for (int at = 0; at < plan.template.length(); at++) {
                String word = plan.template.startsWith("<key>", at) ? source
                    : plan.template.startsWith("<part>", at) ? label
                    : plan.template.startsWith("<id>", at) && plan.isFamily ? id : null;
                name.append(word == null ? plan.template.substring(at, at + 1) : word);
                if (word != null) at = plan.template.indexOf('>', at);
            }
            return name.toString();
        }

        List<String> parts(Collection<String> labels) {
            return mapped(labels, this::part);
        }

        Span span() {
            List<?> ends = (List<?>) one("HMGET", part(MANIFEST), "head", "tail");
            return ends.get(0) == null ? new Span(0, -1) : new Span(integer(ends.get(0)), integer(ends.get(1)));
        }

        List<String> labels() {
            if (plan.is("pages", "chunks")) return span().labels();
            if (!fixedLabels.isEmpty()) return fixedLabels;
            List<String> labels = raws(one("HKEYS", part(MANIFEST)));
            Collections.sort(labels);
            return labels;
        }

        List<String> keysToRead() {
            return readsSource() ? singletonList(source) : parts(labels());
        }

        /** Whether the source exists, and whether any part does. */
        boolean[] findSides() {
            List<String> labels = fixedOrManifest();
            int sample = plan.buckets > BUCKET_SAMPLE ? BUCKET_SAMPLE : labels.size();
            List<Object> found = each("EXISTS", joined(parts(labels.subList(0, sample)), singletonList(source)));
            if (sum(found) == 0)
                return new boolean[] {false, sum(each("EXISTS", parts(labels.subList(sample, labels.size())))) > 0};
            return new boolean[] {integer(found.get(sample)) > 0, sum(found.subList(0, sample)) > 0};
        }

        /** Excludes other facades from the key, or from ":" and a member. The lease outlasts the deadline. */
        <T> T lock(String suffix, Supplier<T> work) {
            String name = plan.lock + id + suffix;
            List<Object[]> take = joined(command("SET", name, 1, "NX", "PX", plan.deadlineMs * 3 / 2), command("TIME"));
            List<Object> replies;
            while ((replies = send(take, true)).get(0) == null)
                LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(2_000_000));
            lockedAtMs = milliseconds(replies.get(1));
            try {
                return work.get();
            } finally {
                // A command that got no answer may still arrive. Then, as when this fails, the lease runs out.
                if (!isUnanswered) attempt(() -> one("UNLINK", name));
            }
        }

        /** Locks the key against renewals, and has every write give what it touches the key's present expiry. */
        <T> T keepingExpiry(List<String> newKeys, Supplier<T> work) {
            return lock("", () -> {
                keptExpiry = readExpiry(newKeys);
                try {
                    return work.get();
                } finally {
                    keptExpiry = null;
                }
            });
        }

        <T> T keepingExpiry(Supplier<T> work) {
            return keepingExpiry(emptyList(), work);
        }

        List<Object> writeParts(List<Object[]> onParts) {
            return write(emptyList(), onParts);
        }

        /** Writes the sides in use, and answers from the one that is read. Commands on parts name labels, not keys. */
        List<Object> write(List<Object[]> onSource, List<Object[]> onParts) {
            if (isAt("none")) return send(onSource, false);
            List<Object[]> writes = new ArrayList<>(isAt("done") ? emptyList() : onSource);
            int firstPart = writes.size();
            Set<String> labels = new LinkedHashSet<>();
            for (Object[] words : onParts) {
                Object[] named = words.clone();
                named[1] = part((String) words[1]);
                labels.add((String) words[1]);
                writes.add(named);
            }
            List<String> keys = parts(filtered(labels, label -> !hasOwnTtl(label)));
            if (firstPart > 0 && isAt("parts")) keys.add(source);
            for (String own : filtered(labels, this::hasOwnTtl))
                writes.addAll(command("PEXPIRE", part(own), plan.ownTtlMs(own)));
            boolean atomic = plan.dualWrites || plan.is("json-hash");
            List<Object> replies = keptExpiry == null ? writeAndMend(writes, keys, labels, atomic)
                : send(joined(writes, expiring(keys, keptExpiry)), atomic);
            if (readsSource()) return replies.subList(0, firstPart);
            return replies.subList(firstPart, firstPart + onParts.size());
        }

        boolean hasOwnTtl(String label) {
            return isAt("done") && plan.ownTtlMs(label) > 0;
        }

        // A part may lack its TTL if this write made it, or if its maker died and another key still has one.
        private List<Object> writeAndMend(List<Object[]> writes, List<String> keys, Set<String> labels,
                boolean atomic) {
            List<Object[]> probes = forEach("PTTL", keys);
            List<Object> replies = send(joined(probes, writes, probes, command("PTTL", anyWitness())), atomic);
            boolean witnessExpires = integer(replies.get(replies.size() - 1)) >= 0;
            List<String> bare = new ArrayList<>();
            for (int at = 0; at < keys.size(); at++) {
                long before = integer(replies.get(at));
                long after = integer(replies.get(keys.size() + writes.size() + at));
                if (after == NO_EXPIRY && (before != NO_EXPIRY || witnessExpires)) bare.add(keys.get(at));
            }
            if (!bare.isEmpty()) {
                keepingExpiry(bare, () -> {
                    if (plan.is("periods")) writeParts(listing(labels)); // the manifest may have gone with the part
                    return keptExpiry == NO_EXPIRY ? null : send(expiring(bare, keptExpiry), false);
                });
            }
            return replies.subList(keys.size(), replies.size());
        }

        private List<String> fixedOrManifest() {
            return fixedLabels.isEmpty() ? singletonList(MANIFEST) : fixedLabels;
        }

        private String anyWitness() {
            if (isAt("dual", "split")) return source;
            List<Group> sharing = filtered(Arrays.asList(plan.groups), group -> group.ttlMs == 0);
            List<String> labels = sharing.isEmpty() ? fixedOrManifest() : mapped(sharing, group -> group.name);
            return part(labels.get(ThreadLocalRandom.current().nextInt(labels.size())));
        }

        private List<String> witnesses() {
            if (isAt("dual", "split")) return singletonList(source);
            if (plan.is("chunks", "json-keys")) return singletonList(part(MANIFEST));
            // Not a collection's manifest: it outlives the last element, and the key's expiry must not.
            return parts(filtered(labels(), label -> plan.ownTtlMs(label) == 0));
        }

        private long readExpiry(List<String> newKeys) {
            List<String> witnesses = filtered(witnesses(), key -> !newKeys.contains(key));
            while (true) {
                List<Long> ttls = mapped(each("PTTL", witnesses), Keycleave::integer);
                long longest = ttls.isEmpty() ? NO_KEY : Collections.max(ttls);
                String key = longest == NO_KEY ? source : witnesses.get(ttls.indexOf(longest));
                if (longest == NO_KEY && isAt("parts") && Arrays.stream(plan.groups).anyMatch(group -> group.ttlMs > 0))
                    longest = integer(one("PTTL", source));
                if (longest < 0) return NO_EXPIRY;
                // Redis 6.2 has no PEXPIRETIME. The sum is exact if the clock did not tick in between.
                List<Object> replies = send(joined(command("PTTL", key), command("TIME"), command("PTTL", key)), true);
                long ttl = integer(replies.get(0));
                if (ttl >= 0 && ttl == integer(replies.get(2))) return milliseconds(replies.get(1)) + ttl;
            }
        }
    }

    /** What every type has. */
    public abstract class Key {
        final String id;

        Key(String type, Bytes id) {
            check(type.equals(plan.type), "This plan is for a " + plan.type + ".");
            check(id.raw.isEmpty() != plan.isFamily && !id.raw.contains(":"),
                "A family's key takes an id with no colon, and any other key takes none.");
            this.id = id.raw;
        }

        public void expire(long ms) {
            setExpiry(Math.max(ms, 0));
        }

        public void persist() {
            setExpiry(NO_EXPIRY);
        }

        /** Deletes the whole key. */
        public void clear() {
            Operation op = begin(id);
            if (op.isAt("none")) {
                op.one("UNLINK", op.source);
                return;
            }
            op.lock("", () -> {
                List<String> keys = allKeys(op, op.labels());
                if (plan.dualWrites) return op.send(forEach("UNLINK", keys), true);
                op.each("UNLINK", keys.subList(0, keys.size() - 1));
                return op.one("UNLINK", keys.get(keys.size() - 1)); // a manifest goes last
            });
        }

        private List<String> allKeys(Operation op, List<String> labels) {
            List<String> keys = op.parts(labels);
            if (!op.isAt("done")) keys.add(op.source);
            if (fixedLabels.isEmpty()) keys.add(op.part(MANIFEST));
            return keys;
        }

        private void setExpiry(long ms) {
            Operation op = begin(id);
            if (op.isAt("none")) {
                op.send(ms == NO_EXPIRY ? command("PERSIST", op.source) : command("PEXPIRE", op.source, ms), false);
                return;
            }
            op.lock("", () -> {
                List<String> keys = allKeys(op, filtered(op.labels(), label -> !op.hasOwnTtl(label)));
                return op.send(expiring(keys, ms == NO_EXPIRY ? ms : op.lockedAtMs + ms), plan.dualWrites);
            });
        }

        long countWith(String name) {
            Operation op = begin(id);
            return sum(op.each(name, op.keysToRead()));
        }

        List<Object> lookUp(String name, Bytes... elements) {
            Operation op = begin(id);
            List<Object> replies = new ArrayList<>(op.send(mapped(Arrays.asList(elements), each -> new Object[] {
                name, op.readsSource() ? op.source : op.part(plan.labelFor(each.raw, 0)), each.raw}), false));
            List<Integer> lacking = new ArrayList<>();
            for (int at = 0; at < replies.size() && op.isAt("split"); at++) {
                if (replies.get(at) == null || replies.get(at).equals(0L)) lacking.add(at);
            }
            List<Object> inSource =
                op.send(mapped(lacking, at -> new Object[] {name, op.source, elements[at].raw}), false);
            for (int at = 0; at < lacking.size(); at++) replies.set(lacking.get(at), inSource.get(at));
            return replies;
        }

        /** Sends each part one command, with the rows of arguments that belong to it. */
        List<Object> writeRows(String name, List<Object[]> rows, int elementAt) {
            if (rows.isEmpty()) return emptyList();
            Operation op = begin(id);
            List<Object> onSource = new ArrayList<>(Arrays.asList(name, op.source));
            Map<String, List<Object>> onParts = new LinkedHashMap<>();
            for (Object[] row : rows) {
                String label = plan.labelFor((String) row[elementAt], 0);
                Collections.addAll(onSource, row);
                Collections.addAll(onParts.computeIfAbsent(label, l -> new ArrayList<>(Arrays.asList(name, l))), row);
            }
            return op.write(command(onSource.toArray()), mapped(onParts.values(), List::toArray));
        }

        long writeElements(String name, Bytes... elements) {
            return sum(writeRows(name, mapped(Arrays.asList(elements), each -> new Object[] {each.raw}), 0));
        }

        /** Each page is an operation of its own. If the side that is read changes, the scan starts again. */
        void scanPages(String name, Consumer<Object> visit) {
            Boolean readsSource = null;
            List<String> keys = emptyList();
            String cursor = "0";
            for (int at = 0; readsSource == null || at < keys.size(); ) {
                Operation op = begin(id);
                if (!Objects.equals(readsSource, op.readsSource())) {
                    readsSource = op.readsSource();
                    keys = op.keysToRead();
                    cursor = "0";
                    at = 0;
                    continue;
                }
                List<?> reply = (List<?>) op.one(name, keys.get(at), cursor, "COUNT", SCAN_COUNT);
                cursor = raw(reply.get(0));
                if (cursor.equals("0")) at++;
                visit.accept(reply.get(1));
            }
        }
    }

    public static final class Fields {
        public final Map<Bytes, Bytes> values = new LinkedHashMap<>();
        /** Groups with no field: never written, expired or evicted. */
        public final Set<Bytes> missing = new LinkedHashSet<>();
    }

    public final class HashKey extends Key {
        HashKey(Bytes id) {
            super("hash", id);
        }

        /** Null if there is no such field. */
        public Bytes get(Bytes field) {
            return getMany(field).get(0);
        }

        public List<Bytes> getMany(Bytes... fields) {
            return mapped(lookUp("HGET", fields), Keycleave::bytes);
        }

        /** Reads these field groups, or all of them. */
        public Fields getGroups(Bytes... names) {
            List<String> labels = names.length > 0 ? mapped(Arrays.asList(names), name -> name.raw) : fixedLabels;
            check(plan.is("groups") && fixedLabels.containsAll(labels), "The plan has no such group.");
            Fields fields = new Fields();
            fields.missing.addAll(mapped(labels, Bytes::new));
            Operation op = begin(id);
            readMissing(op, op.readsSource() ? singletonList(op.source) : op.parts(labels), fields);
            if (!fields.missing.isEmpty() && op.isAt("split")) readMissing(op, singletonList(op.source), fields);
            return fields;
        }

        private void readMissing(Operation op, List<String> keys, Fields fields) {
            Set<Bytes> wanted = new HashSet<>(fields.missing);
            pairs(op.each("HGETALL", keys).toArray()).forEach((field, value) -> {
                Bytes group = new Bytes(plan.labelFor(field, 0));
                if (wanted.contains(group)) fields.values.put(new Bytes(field), new Bytes(value));
                fields.missing.remove(group);
            });
        }

        public boolean contains(Bytes field) {
            return sum(lookUp("HEXISTS", field)) > 0;
        }

        /** Says whether the field is new. */
        public boolean set(Bytes field, Bytes value) {
            return setMany(Collections.singletonMap(field, value)) > 0;
        }

        public long setMany(Map<Bytes, Bytes> values) {
            List<Object[]> rows = mapped(values.keySet(), field -> new Object[] {field.raw, values.get(field).raw});
            return sum(writeRows("HSET", rows, 0));
        }

        public long delete(Bytes... fields) {
            return writeElements("HDEL", fields);
        }

        public long increment(Bytes field, long by) {
            return sum(writeRows("HINCRBY", command(field.raw, by), 0));
        }

        public long count() {
            return countWith("HLEN");
        }

        public void scan(BiConsumer<Bytes, Bytes> visit) {
            scanPages("HSCAN", page -> pairs(page).forEach((field, value) -> visit.accept(bytes(field), bytes(value))));
        }
    }

    public final class SetKey extends Key {
        SetKey(Bytes id) {
            super("set", id);
        }

        public long add(Bytes... members) {
            return writeElements("SADD", members);
        }

        public long remove(Bytes... members) {
            return writeElements("SREM", members);
        }

        public boolean contains(Bytes member) {
            return sum(lookUp("SISMEMBER", member)) > 0;
        }

        public long count() {
            return countWith("SCARD");
        }

        public void scan(Consumer<Bytes> visit) {
            scanPages("SSCAN", page -> mapped((List<?>) page, Keycleave::bytes).forEach(visit));
        }
    }

    public static final class Scored {
        public final Bytes member;
        public final double score;

        Scored(Map.Entry<String, String> pair) {
            member = new Bytes(pair.getKey());
            score = scoreIn(pair.getValue()) + 0.0; // the server does not rank -0 below 0
        }
    }

    public final class SortedSetKey extends Key {
        SortedSetKey(Bytes id) {
            super("zset", id);
        }

        public void add(Bytes member, double score) {
            change("ZADD", member.raw, score);
        }

        public double increment(Bytes member, double by) {
            return scoreIn(change("ZINCRBY", member.raw, by));
        }

        public boolean remove(Bytes member) {
            if (plan.is("buckets")) return writeElements("ZREM", member) > 0;
            Operation op = begin(id);
            if (op.isAt("none")) return integer(op.one("ZREM", op.source, member.raw)) > 0;
            return op.lock(":" + member.raw, () -> {
                Set<String> holders = new LinkedHashSet<>();
                find(op, op.labels(), member.raw, holders);
                return sum(op.write(command("ZREM", op.source, member.raw), forEach("ZREM", holders, member.raw))) > 0;
            });
        }

        /** Null if there is no such member. */
        public Double score(Bytes member) {
            if (plan.is("buckets")) return scoreIn(lookUp("ZSCORE", member).get(0));
            Operation op = begin(id);
            if (op.readsSource()) return scoreIn(op.one("ZSCORE", op.source, member.raw));
            Double score = find(op, op.labels(), member.raw, new HashSet<>());
            // A member that is moving between parts can slip past one look.
            return score != null ? score : find(op, op.labels(), member.raw, new HashSet<>());
        }

        public long count() {
            return countWith("ZCARD");
        }

        /** Lowest first, both ends included. A negative limit is none. */
        public List<Scored> rangeByScore(double low, double high, int limit) {
            Object[] args = {scoreText(low), scoreText(high), "WITHSCORES", "LIMIT", 0, limit};
            Operation op = begin(id);
            List<String> keys = op.readsSource() ? op.keysToRead() : op.parts(between(op.labels(), low, high));
            return merged(op.each("ZRANGEBYSCORE", keys, args), limit, false);
        }

        public List<Scored> top(int count) {
            if (count <= 0) return emptyList();
            Operation op = begin(id);
            return merged(op.each("ZREVRANGE", op.keysToRead(), 0, count - 1, "WITHSCORES"), count, true);
        }

        public void scan(Consumer<Scored> visit) {
            scanPages("ZSCAN", page -> mapped(pairs(page).entrySet(), Scored::new).forEach(visit));
        }

        private List<String> between(List<String> labels, double low, double high) {
            if (plan.is("buckets")) return labels;
            Comparator<String> order = Comparator.comparingInt(String::length).thenComparing(String::compareTo);
            String first = plan.labelFor("", low);
            String last = plan.labelFor("", high);
            return filtered(labels, label -> order.compare(first, label) <= 0 && order.compare(label, last) <= 0);
        }

        /** Gives the member's score, and adds to holders every part that may hold it. */
        private Double find(Operation op, List<String> labels, String member, Set<String> holders) {
            List<String> keys = op.parts(labels);
            if (op.isAt("dual", "split")) keys.add(op.source);
            List<Object> replies = op.each("ZSCORE", keys, member);
            Double score = null;
            for (int at = 0; at < replies.size(); at++) {
                if (score == null || op.readsSource()) score = scoreIn(replies.get(at)); // the source's comes last
                if (replies.get(at) != null && at < labels.size()) holders.add(labels.get(at));
            }
            // Keycleave may be copying it there at this moment.
            if (score != null) holders.add(plan.labelFor(member, score));
            return score;
        }

        private Object change(String name, String member, double amount) {
            if (plan.is("buckets")) return writeRows(name, command(scoreText(amount), member), 1).get(0);
            Operation op = begin(id);
            List<Object[]> asAsked = command(name, op.source, scoreText(amount), member);
            if (op.isAt("none")) return op.send(asAsked, false).get(0);
            return op.lock(":" + member, () -> {
                List<String> labels = op.labels();
                Set<String> holders = new LinkedHashSet<>();
                Double old = find(op, labels, member, holders);
                double score = name.equals("ZINCRBY") && old != null ? old + amount : amount;
                String text = scoreText(score);
                String label = plan.labelFor(member, score);
                holders.remove(label);
                Supplier<Object> move = () -> {
                    if (!labels.contains(label)) op.writeParts(listing(singletonList(label)));
                    List<Object[]> arriving = command("ZADD", label, text, member);
                    List<Object[]> leaving = forEach("ZREM", holders, member);
                    List<Object[]> onSource = op.readsSource() ? asAsked : command("ZADD", op.source, text, member);
                    List<Object> replies = op.write(onSource, plan.dualWrites ? joined(arriving, leaving) : arriving);
                    // A failure between the two must not lose the member.
                    if (!plan.dualWrites && !leaving.isEmpty()) op.writeParts(leaving);
                    return op.readsSource() ? replies.get(0) : text;
                };
                return holders.isEmpty() && labels.contains(label) ? move.get() : op.keepingExpiry(move);
            });
        }
    }

    /** A queue. Parts are only made and dropped under the lock, so that pushes and pops within one need none. */
    public final class ListKey extends Key {
        ListKey(Bytes id) {
            super("list", id);
        }

        public void push(Bytes item) {
            String name = plan.pushesLeft ? "LPUSH" : "RPUSH";
            Operation op = begin(id);
            if (op.readsSource()) op.one(name, op.source, item.raw);
            else if (plan.is("pages")) pushToPage(op, name, item.raw);
            else pushToPeriod(op, name, item.raw);
        }

        /** Takes the oldest item. Null if there is none. */
        public Bytes pop() {
            String name = plan.pushesLeft ? "RPOP" : "LPOP";
            Operation op = begin(id);
            if (op.readsSource()) return bytes(op.one(name, op.source));
            while (true) {
                List<String> oldest = twoOldest(op);
                Object item = oldest.isEmpty() ? null : op.one(name, op.part(oldest.get(0)));
                if (item != null || oldest.size() < 2) return bytes(item);
                op.lock("", () -> {
                    if (!twoOldest(op).equals(oldest) || integer(op.one("EXISTS", op.part(oldest.get(0)))) > 0)
                        return null;
                    if (!plan.is("pages")) return op.one("HDEL", op.part(MANIFEST), oldest.get(0));
                    return op.one("HSET", op.part(MANIFEST), plan.pushesLeft ? "tail" : "head", oldest.get(1));
                });
            }
        }

        public long count() {
            return countWith("LLEN");
        }

        /** Oldest first. */
        public List<Bytes> items(long offset, long limit) {
            Operation op = begin(id);
            List<String> keys = reversedIf(plan.pushesLeft && plan.is("pages"), op.keysToRead());
            List<Object> lengths = op.each("LLEN", keys);
            List<Object[]> reads = new ArrayList<>();
            for (int at = 0; at < keys.size(); offset -= integer(lengths.get(at++))) {
                long first = Math.max(offset, 0);
                long last = Math.min(offset + limit, integer(lengths.get(at))) - 1;
                if (first > last) continue;
                reads.addAll(plan.pushesLeft ? command("LRANGE", keys.get(at), -1 - last, -1 - first)
                    : command("LRANGE", keys.get(at), first, last));
            }
            List<Bytes> items = new ArrayList<>();
            for (Object reply : op.send(reads, false))
                items.addAll(reversedIf(plan.pushesLeft, mapped((List<?>) reply, Keycleave::bytes)));
            return items;
        }

        private List<String> twoOldest(Operation op) {
            if (!plan.is("pages")) return op.labels().stream().limit(2).collect(Collectors.toList());
            Span pages = op.span();
            if (!plan.pushesLeft) return new Span(pages.head, Math.min(pages.head + 1, pages.tail)).labels();
            return reversedIf(true, new Span(Math.max(pages.head, pages.tail - 1), pages.tail).labels());
        }

        private String newest(Span pages) {
            return pages.isEmpty() ? null : Long.toString(plan.pushesLeft ? pages.head : pages.tail);
        }

        private void pushToPage(Operation op, String name, String item) {
            String page = newest(op.span());
            long length = page == null ? 0 : integer(op.one(name + "X", op.part(page), item));
            if (length > 0) {
                if (length >= plan.pageSize) attempt(() -> op.keepingExpiry(() -> turn(op, page)));
                return;
            }
            op.keepingExpiry(() -> {
                Span found = op.span();
                Span pages = found.isEmpty() ? new Span(0, 0) : found;
                op.writeParts(command("HSET", MANIFEST, "head", pages.head, "tail", pages.tail));
                if (sum(op.writeParts(command(name, newest(pages), item))) >= plan.pageSize)
                    attempt(() -> turn(op, newest(pages)));
                return null;
            });
        }

        // The item is in by now. If the page cannot be turned, the next push turns it.
        private Object turn(Operation op, String page) {
            Span pages = op.span();
            if (!page.equals(newest(pages))) return null;
            return op.writeParts(plan.pushesLeft ? command("HSET", MANIFEST, "head", pages.head - 1)
                : command("HSET", MANIFEST, "tail", pages.tail + 1));
        }

        private void pushToPeriod(Operation op, String name, String item) {
            String label = plan.labelFor(item, 0);
            if (integer(op.one(name + "X", op.part(label), item)) > 0) return;
            op.keepingExpiry(() -> {
                op.writeParts(listing(singletonList(label)));
                return op.writeParts(command(name, label, item));
            });
        }
    }

    /** Writes keep the key's expiry. A property's value is JSON text. What does not exist reads as null. */
    public final class StringKey extends Key {
        StringKey(Bytes id) {
            super("string", id);
        }

        public Bytes get() {
            Operation op = begin(id);
            if (op.readsSource()) return bytes(op.one("GET", op.source));
            try {
                return bytes(assemble(op));
            } catch (PartMissing missing) { // a writer may be half way
                return bytes(op.lock("", () -> assemble(op)));
            }
        }

        public void set(Bytes value) {
            if (plan.is("chunks")) {
                setChunks(value.raw);
                return;
            }
            Map<String, String> properties = parse(value.raw);
            Operation op = begin(id);
            if (op.readsSource()) op.lock("", () -> op.one("SET", op.source, value.raw, "KEEPTTL"));
            else op.keepingExpiry(() -> setProperties(op, properties));
        }

        public Bytes getProperty(Bytes name) {
            checkedValue(name, "0");
            Operation op = begin(id);
            if (op.readsSource()) return bytes(parseSource(op).get(name.raw));
            if (plan.is("json-hash")) return bytes(op.one("HGET", op.part("fields"), name.raw));
            return bytes(op.one("GET", op.part(name.raw)));
        }

        public void setProperty(Bytes name, Bytes json) {
            String value = checkedValue(name, json.raw);
            Operation op = begin(id);
            if (op.readsSource()) {
                editSource(op, properties -> !value.equals(properties.put(name.raw, value)));
            } else if (plan.is("json-hash")) {
                op.writeParts(command("HSET", "fields", name.raw, value));
            } else if (op.one("SET", op.part(name.raw), value, "XX", "KEEPTTL") == null) {
                op.keepingExpiry(() -> {
                    List<?> places = (List<?>) op.one("HVALS", op.part(MANIFEST));
                    long last = places.stream().mapToLong(Keycleave::integer).max().orElse(-1);
                    op.writeParts(command("HSETNX", MANIFEST, name.raw, last + 1));
                    return op.writeParts(command("SET", name.raw, value));
                });
            }
        }

        public void deleteProperty(Bytes name) {
            checkedValue(name, "0");
            Operation op = begin(id);
            if (op.readsSource()) editSource(op, properties -> properties.remove(name.raw) != null);
            else if (plan.is("json-hash")) op.one("HDEL", op.part("fields"), name.raw);
            else op.lock("", () -> dropProperties(op, singletonList(name.raw)));
        }

        private Map<String, String> parse(String object) {
            Map<String, String> properties = new Json(object).properties();
            check(!plan.is("json-keys") || !properties.containsKey(MANIFEST),
                "A property cannot be called __manifest.");
            return properties;
        }

        private String checkedValue(Bytes name, String value) {
            check(!plan.is("chunks"), "This plan is not for a JSON object.");
            Map<String, String> properties = parse(Json.join(Collections.singletonMap(name.raw, value)));
            check(properties.size() == 1, "This is not one JSON value.");
            return properties.get(name.raw);
        }

        private Map<String, String> parseSource(Operation op) {
            String object = raw(op.one("GET", op.source));
            return parse(object == null || object.isEmpty() ? "{}" : object);
        }

        private void editSource(Operation op, Predicate<Map<String, String>> changes) {
            op.lock("", () -> {
                Map<String, String> properties = parseSource(op);
                return changes.test(properties) ? op.one("SET", op.source, Json.join(properties), "KEEPTTL") : null;
            });
        }

        private Object setProperties(Operation op, Map<String, String> properties) {
            if (plan.is("json-hash")) {
                return op.writeParts(joined(command("UNLINK", "fields"),
                    mapped(properties.keySet(), name -> new Object[] {"HSET", "fields", name, properties.get(name)})));
            }
            List<String> gone = filtered(op.labels(), label -> !properties.containsKey(label));
            List<Object[]> places = new ArrayList<>();
            for (String name : properties.keySet()) places.addAll(command("HSET", MANIFEST, name, places.size()));
            op.writeParts(places);
            op.writeParts(mapped(properties.keySet(), name -> new Object[] {"SET", name, properties.get(name)}));
            return dropProperties(op, gone);
        }

        private Object dropProperties(Operation op, List<String> names) {
            op.each("UNLINK", op.parts(names));
            return op.send(mapped(names, name -> new Object[] {"HDEL", op.part(MANIFEST), name}), false);
        }

        private String assemble(Operation op) {
            if (plan.is("chunks")) {
                List<?> ends = (List<?>) op.one("HMGET", op.part(MANIFEST), "head", "tail");
                if (ends.get(0) == null) return null;
                return String.join("", getAll(op, new Span(integer(ends.get(0)), integer(ends.get(1))).labels()));
            }
            Map<String, String> hash = pairs(op.one("HGETALL", op.part(plan.is("json-hash") ? "fields" : MANIFEST)));
            if (hash.isEmpty()) return null;
            if (plan.is("json-hash")) return Json.join(new TreeMap<>(hash));
            List<String> names = new ArrayList<>(hash.keySet());
            names.sort(Comparator.comparingLong(name -> integer(hash.get(name))));
            Map<String, String> properties = new LinkedHashMap<>();
            for (String value : getAll(op, names)) properties.put(names.get(properties.size()), value);
            return Json.join(properties);
        }

        private List<String> getAll(Operation op, List<String> labels) {
            List<String> values = raws(op.each("GET", op.parts(labels)));
            if (values.contains(null)) throw new PartMissing();
            return values;
        }

        private void setChunks(String value) {
            Operation op = begin(id);
            if (op.readsSource()) {
                op.one("SET", op.source, value, "KEEPTTL");
                return;
            }
            op.keepingExpiry(() -> {
                Span old = op.span();
                // No number is used twice, even after a deletion, so a reader never mixes two values.
                long head = old.isEmpty() ? op.lockedAtMs : old.tail + 1;
                List<Object[]> chunks = new ArrayList<>();
                for (long at = 0; at == 0 || at < value.length(); at += plan.chunkBytes) {
                    String chunk = value.substring((int) at, (int) Math.min(at + plan.chunkBytes, value.length()));
                    chunks.addAll(command("SET", Long.toString(head + chunks.size()), chunk));
                }
                op.writeParts(chunks);
                long tail = head + chunks.size() - 1;
                op.writeParts(command("HSET", MANIFEST, "head", head, "tail", tail, "bytes", value.length()));
                return op.each("UNLINK", op.parts(old.labels()));
            });
        }
    }

    /** Just enough JSON to check an object and take it apart. Java has none of its own. */
    private static final class Json {
        private static final String INVALID = "This is not a JSON object.";
        private static final Pattern SCALAR =
            Pattern.compile("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");
        private static final Pattern ESCAPE = Pattern.compile("[\"\\\\/bfnrt]|u\\p{XDigit}{4}");

        private final String text;
        private int at;

        Json(String raw) {
            text = decoded(raw);
            check(text != null, INVALID);
        }

        static String join(Map<String, String> properties) {
            StringBuilder object = new StringBuilder("{");
            properties.forEach((name, value) -> {
                object.append(object.length() > 1 ? ",\"" : "\"");
                for (char c : name.toCharArray())
                    object.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
                object.append("\":").append(value);
            });
            return object.append('}').toString();
        }

        /** Each property's decoded name, and its value as it was written. */
        Map<String, String> properties() {
            Map<String, String> properties = new LinkedHashMap<>();
            expect('{');
            items('}', () -> {
                String name = name();
                int start = skipSpace();
                value();
                properties.put(Bytes.of(name).raw, Bytes.of(text.substring(start, at)).raw);
            });
            check(skipSpace() == text.length(), INVALID);
            return properties;
        }

        private void value() {
            if (takes('{')) {
                items('}', () -> {
                    name();
                    value();
                });
            } else if (takes('[')) {
                items(']', this::value);
            } else if (takes('"')) {
                restOfString();
            } else {
                token(SCALAR);
            }
        }

        private void items(char end, Runnable item) {
            if (takes(end)) return;
            do item.run(); while (takes(','));
            expect(end);
        }

        private String name() {
            expect('"');
            String name = restOfString();
            expect(':');
            return name;
        }

        private String restOfString() {
            StringBuilder string = new StringBuilder();
            while (true) {
                check(at < text.length() && text.charAt(at) >= ' ', INVALID);
                char c = text.charAt(at++);
                if (c == '"') return string.toString();
                if (c == '\\') {
                    String escape = token(ESCAPE);
                    c = escape.length() > 1 ? (char) Integer.parseInt(escape.substring(1), 16)
                        : "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(escape));
                }
                string.append(c);
            }
        }

        private String token(Pattern pattern) {
            Matcher found = pattern.matcher(text).region(at, text.length());
            check(found.lookingAt(), INVALID);
            at = found.end();
            return found.group();
        }

        private int skipSpace() {
            while (at < text.length() && " \t\n\r".indexOf(text.charAt(at)) >= 0) at++;
            return at;
        }

        private boolean takes(char c) {
            boolean isThere = skipSpace() < text.length() && text.charAt(at) == c;
            if (isThere) at++;
            return isThere;
        }

        private void expect(char c) {
            check(takes(c), INVALID);
        }
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) throw new IllegalArgumentException(otherwise);
    }

    private static void attempt(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException ignored) {
            // Each caller says why it can do without.
        }
    }

    private static long msSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1_000_000;
    }

    /** A batch of one. */
    private static List<Object[]> command(Object... words) {
        return singletonList(words);
    }

    private static List<Object[]> forEach(String name, Collection<String> keys, Object... args) {
        return mapped(keys, key -> joined(Arrays.<Object>asList(name, key), Arrays.asList(args)).toArray());
    }

    private static List<Object[]> listing(Collection<String> labels) {
        return mapped(labels, label -> new Object[] {"HSET", MANIFEST, label, 1});
    }

    private static List<Object[]> expiring(List<String> keys, long atMs) {
        return atMs == NO_EXPIRY ? forEach("PERSIST", keys) : forEach("PEXPIREAT", keys, atMs);
    }

    private static List<byte[][]> encoded(List<Object[]> commands) {
        return mapped(commands,
            words -> Arrays.stream(words).map(word -> word.toString().getBytes(ISO_8859_1)).toArray(byte[][]::new));
    }

    private static String raw(Object reply) {
        return reply instanceof byte[] ? new String((byte[]) reply, ISO_8859_1) : (String) reply;
    }

    private static List<String> raws(Object reply) {
        return mapped((List<?>) reply, Keycleave::raw);
    }

    private static Bytes bytes(Object reply) {
        return reply == null ? null : new Bytes(raw(reply));
    }

    /** Null if the bytes are not UTF-8. */
    private static String decoded(String raw) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(raw.getBytes(ISO_8859_1))).toString();
        } catch (CharacterCodingException invalid) {
            return null;
        }
    }

    private static long integer(Object reply) {
        return reply instanceof Long ? (Long) reply : Long.parseLong(raw(reply));
    }

    private static long sum(List<Object> replies) {
        return replies.stream().mapToLong(Keycleave::integer).sum();
    }

    private static Map<String, String> pairs(Object... replies) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (Object reply : replies) {
            List<String> words = raws(reply);
            for (int at = 0; at < words.size(); at += 2) pairs.put(words.get(at), words.get(at + 1));
        }
        return pairs;
    }

    private static String scoreText(double score) {
        check(!Double.isNaN(score), "A score must be a number.");
        return Double.toString(score).replace("Infinity", "inf");
    }

    private static Double scoreIn(Object reply) {
        return reply == null ? null : Double.valueOf(raw(reply).replace("inf", "Infinity"));
    }

    private static long milliseconds(Object timeReply) {
        List<String> now = raws(timeReply);
        return integer(now.get(0)) * 1000 + integer(now.get(1)) / 1000;
    }

    private static List<Scored> merged(List<Object> replies, int limit, boolean highestFirst) {
        List<Scored> all = mapped(pairs(replies.toArray()).entrySet(), Scored::new);
        all.sort(Comparator.<Scored>comparingDouble(each -> each.score).thenComparing(each -> each.member.raw));
        return reversedIf(highestFirst, all).subList(0, limit < 0 ? all.size() : Math.min(limit, all.size()));
    }

    private static boolean matches(String pattern, String name) {
        String[] pieces = pattern.split("\\*", -1);
        if (pieces.length == 1 || !name.startsWith(pieces[0])) return pattern.equals(name);
        int at = pieces[0].length();
        for (int piece = 1; piece < pieces.length - 1; piece++) {
            at = name.indexOf(pieces[piece], at);
            if (at < 0) return false;
            at += pieces[piece].length();
        }
        return name.substring(at).endsWith(pieces[pieces.length - 1]);
    }

    private static <T, U> List<U> mapped(Collection<T> items, Function<T, U> convert) {
        return items.stream().map(convert).collect(Collectors.toCollection(ArrayList::new));
    }

    private static <T> List<T> filtered(Collection<T> items, Predicate<T> keeps) {
        return items.stream().filter(keeps).collect(Collectors.toList());
    }

    @SafeVarargs
    private static <T> List<T> joined(List<T>... lists) {
        List<T> all = new ArrayList<>();
        for (List<T> list : lists) all.addAll(list);
        return all;
    }

    private static <T> List<T> reversedIf(boolean condition, List<T> items) {
        if (condition) Collections.reverse(items);
        return items;
    }
}
