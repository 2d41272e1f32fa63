package keycleave;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Runs each line of standard input, "read" or "write" and a command, through the generated code. */
final class Driver {
    private static String text(Object reply) {
        if (reply instanceof List) {
            return ((List<?>) reply).stream().map(Driver::text).collect(Collectors.joining(","));
        }
        return reply instanceof byte[] ? new String((byte[]) reply, UTF_8) : reply == null ? "nil" : reply.toString();
    }

    public static void main(String[] arguments) throws IOException {
        RespClient client = new RespClient(Integer.parseInt(arguments[0]));
        List<KeycleaveCopies> keys = new ArrayList<>();
        for (KeycleaveCopies.Plan plan : CopiesJOB.plans()) {
            keys.add(new KeycleaveCopies(plan, client));
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            KeycleaveCopies key = keys.get(Integer.parseInt(words[0]));
            Object[] rest = Arrays.copyOfRange(words, 3, words.length, Object[].class);
            System.out.println(text(words[1].equals("write") ? key.write(words[2], rest) : key.read(words[2], rest)));
        }
    }
}
