package keycleave;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Debian packages no Redis client for Java. */
final class RespClient implements Keycleave.Client {
    static final class ErrorReply extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final DataInputStream input;
    private final OutputStream output;
    private boolean sawError;

    RespClient(int port) throws IOException {
        Socket socket = new Socket("127.0.0.1", port);
        socket.setTcpNoDelay(true);
        input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        output = new BufferedOutputStream(socket.getOutputStream());
    }

    @Override
    public List<Object> pipeline(List<byte[][]> commands) {
        try {
            for (byte[][] command : commands) {
                writeLine("*" + command.length);
                for (byte[] word : command) {
                    writeLine("$" + word.length);
                    output.write(word);
                    writeLine("");
                }
            }
            output.flush();
            sawError = false;
            List<Object> replies = readMany(commands.size());
            if (sawError) throw new ErrorReply();
            return replies;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public List<Object> transaction(List<byte[][]> commands) {
        List<byte[][]> all = new ArrayList<>(commands);
        all.add(0, new byte[][] {"MULTI".getBytes(US_ASCII)});
        all.add(new byte[][] {"EXEC".getBytes(US_ASCII)});
        return new ArrayList<>((List<?>) pipeline(all).get(all.size() - 1));
    }

    private void writeLine(String line) throws IOException {
        output.write((line + "\r\n").getBytes(US_ASCII));
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c; (c = input.readUnsignedByte()) != '\n'; ) line.append((char) c);
        return line.toString().trim();
    }

    private List<Object> readMany(int count) throws IOException {
        List<Object> replies = new ArrayList<>();
        while (replies.size() < count) replies.add(read());
        return replies;
    }

    private Object read() throws IOException {
        int kind = input.readUnsignedByte();
        String line = readLine();
        sawError |= kind == '-';
        if (kind == '+' || kind == '-') return line.getBytes(US_ASCII);
        if (kind == ':') return Long.valueOf(line);
        int size = Integer.parseInt(line);
        if (size < 0) return null;
        if (kind == '*') return readMany(size);
        byte[] bytes = new byte[size];
        input.readFully(bytes);
        readLine();
        return bytes;
    }
}
