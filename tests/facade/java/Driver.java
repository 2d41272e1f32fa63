package keycleave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import keycleave.Keycleave.Bytes;

/** Runs the lines on its input through the generated code. tests/facade/driver.h describes them. */
public final class Driver {
    /** One server, or a cluster in which it finds a key's node by asking each. */
    private static final class Nodes implements Keycleave.Client {
        final List<RespClient> nodes = new ArrayList<>();
        int trips;

        Nodes(String ports) throws IOException {
            for (String port : ports.split(",")) nodes.add(new RespClient(Integer.parseInt(port)));
        }

        RespClient nodeOf(byte[][] command) {
            for (RespClient node : nodes.subList(1, nodes.size())) {
                try {
                    node.pipeline(Collections.singletonList(new byte[][] {Bytes.of("EXISTS").toArray(), command[1]}));
                    return node;
                } catch (RespClient.ErrorReply moved) {
                    continue;
                }
            }
            return nodes.get(0);
        }

        @Override
        public List<Object> pipeline(List<byte[][]> commands) {
            trips++;
            if (nodes.size() == 1) return nodes.get(0).pipeline(commands);
            List<Object> replies = new ArrayList<>();
            for (byte[][] each : commands) replies.addAll(nodeOf(each).pipeline(Collections.singletonList(each)));
            return replies;
        }

        @Override
        public List<Object> transaction(List<byte[][]> commands) {
            trips++;
            return nodeOf(commands.get(0)).transaction(commands);
        }
    }

    private final List<String> out = new ArrayList<>();
    private final String operation;
    private final Bytes[] a;

    private Driver(String operation, Bytes[] arguments) {
        this.operation = operation;
        this.a = arguments;
    }

    private void add(Object value) {
        if (value instanceof List) {
            for (Object item : (List<?>) value) {
                if (item == null) out.add("nil");
                add(item);
            }
        } else if (value instanceof Keycleave.Scored) {
            add(Arrays.asList(((Keycleave.Scored) value).member, ((Keycleave.Scored) value).score));
        } else if (value instanceof Bytes) {
            StringBuilder word = new StringBuilder("x");
            for (byte b : ((Bytes) value).toArray()) word.append(Integer.toHexString(b & 0xff | 0x100).substring(1));
            out.add(word.toString());
        } else if (value != null) {
            add(Bytes.of(value.equals(true) ? "1" : value.equals(false) ? "0" : value.toString()));
        }
    }

    private double number(int at) {
        return Double.parseDouble(a[at].toString().replace("inf", "Infinity").replace("nan", "NaN"));
    }

    private Keycleave.Key run(Keycleave.HashKey key) {
        switch (operation) {
            case "get": add(key.get(a[0])); break;
            case "get_many": add(key.getMany(a)); break;
            case "contains": add(key.contains(a[0])); break;
            case "set": add(key.set(a[0], a[1])); break;
            case "delete": add(key.delete(a)); break;
            case "increment": add(key.increment(a[0], (long) number(1))); break;
            case "count": add(key.count()); break;
            case "scan": key.scan((field, value) -> add(Arrays.asList(field, value))); break;
            case "get_groups":
                Keycleave.Fields fields = key.getGroups(a);
                fields.values.forEach((field, value) -> add(Arrays.asList(field, value)));
                fields.missing.forEach(name -> add("missing:" + name));
                break;
            case "set_many":
                Map<Bytes, Bytes> values = new HashMap<>();
                for (int at = 0; at < a.length; at += 2) values.put(a[at], a[at + 1]);
                add(key.setMany(values));
        }
        return key;
    }

    private Keycleave.Key run(Keycleave.SetKey key) {
        switch (operation) {
            case "add": add(key.add(a)); break;
            case "remove": add(key.remove(a)); break;
            case "contains": add(key.contains(a[0])); break;
            case "count": add(key.count()); break;
            case "scan": key.scan(this::add);
        }
        return key;
    }

    private Keycleave.Key run(Keycleave.SortedSetKey key) {
        switch (operation) {
            case "add": key.add(a[0], number(1)); break;
            case "increment": add(key.increment(a[0], number(1))); break;
            case "remove": add(key.remove(a[0])); break;
            case "score": add(key.score(a[0])); break;
            case "range_by_score": add(key.rangeByScore(number(0), number(1), (int) number(2))); break;
            case "top": add(key.top((int) number(0))); break;
            case "count": add(key.count()); break;
            case "scan": key.scan(this::add);
        }
        return key;
    }

    private Keycleave.Key run(Keycleave.ListKey key) {
        switch (operation) {
            case "push": key.push(a[0]); break;
            case "pop": add(key.pop()); break;
            case "count": add(key.count()); break;
            case "items": add(key.items((long) number(0), (long) number(1)));
        }
        return key;
    }

    private Keycleave.Key run(Keycleave.StringKey key) {
        switch (operation) {
            case "get": add(key.get()); break;
            case "set": key.set(a[0]); break;
            case "get_property": add(key.getProperty(a[0])); break;
            case "set_property": key.setProperty(a[0], a[1]); break;
            case "delete_property": key.deleteProperty(a[0]);
        }
        return key;
    }

    private String answer(Keycleave facade, Keycleave.Plan plan, Nodes client, Bytes id) {
        try {
            Keycleave.Key key = plan.type.equals("hash") ? run(facade.hash(id))
                : plan.type.equals("set") ? run(facade.set(id))
                : plan.type.equals("zset") ? run(facade.sortedSet(id))
                : plan.type.equals("list") ? run(facade.list(id)) : run(facade.string(id));
            switch (operation) {
                case "expire": key.expire((long) number(0)); break;
                case "persist": key.persist(); break;
                case "clear": key.clear(); break;
                case "trips": add(client.trips); break;
                case "label":
                    String label = plan.labelFor(new String(a[0].toArray(), ISO_8859_1), number(1));
                    add(Bytes.of(label.getBytes(ISO_8859_1)));
            }
            return String.join(" ", out);
        } catch (Keycleave.OutcomeUnknown | Keycleave.MarkerLost | Keycleave.PartMissing error) {
            return "!" + error.getClass().getSimpleName();
        } catch (IllegalArgumentException error) {
            return "!Invalid";
        } catch (RespClient.ErrorReply error) {
            return "!Server";
        }
    }

    private static Bytes fromHex(String word) {
        byte[] bytes = new byte[word.length() / 2];
        for (int at = 0; at < bytes.length; at++)
            bytes[at] = (byte) Integer.parseInt(word.substring(2 * at + 1, 2 * at + 3), 16);
        return Bytes.of(bytes);
    }

    public static void main(String[] unused) throws Exception {
        Map<String, Nodes> clients = new HashMap<>();
        Map<List<String>, Keycleave> facades = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, ISO_8859_1));
        for (String line; (line = input.readLine()) != null; ) {
            List<String> words = Arrays.asList(line.split(" "));
            Class<?> planFile = Class.forName("keycleave." + words.get(0));
            Keycleave.Plan plan = (Keycleave.Plan) planFile.getMethod("get").invoke(null);
            if (!clients.containsKey(words.get(1))) clients.put(words.get(1), new Nodes(words.get(1)));
            Nodes client = clients.get(words.get(1));
            Keycleave facade = facades.computeIfAbsent(words.subList(0, 3), handle -> new Keycleave(plan, client));
            Bytes[] arguments = words.stream().skip(5).map(Driver::fromHex).toArray(Bytes[]::new);
            System.out.println(new Driver(words.get(3), arguments).answer(facade, plan, client, fromHex(words.get(4))));
        }
    }
}
