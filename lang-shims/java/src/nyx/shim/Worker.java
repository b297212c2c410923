package nyx.shim;

import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import nyx.shim.base.Gaps;
import nyx.shim.base.Internals;
import nyx.shim.base.Json;
import nyx.shim.base.Recorder;
import nyx.shim.hooks.RuntimeHooks;
import nyx.shim.load.ClassPath;
import nyx.shim.load.Compiled;
import nyx.shim.load.LoadErrors;

/** The worker's side of the protocol: load the target, then call it with each input. */
public final class Worker {
    private static final int LENGTHS = 8;
    private static Instrumentation instrumentation;

    private final InputStream requests;
    private final OutputStream replies;
    private ByteBuffer reply = ByteBuffer.allocate(0);
    private byte[] lastText;
    private Map<?, ?> lastHeader;

    private record Message(Map<?, ?> header, byte[] body) { }

    private Worker() throws ReflectiveOperationException {
        requests = new BufferedInputStream(new FileInputStream(Internals.descriptor(3)));
        replies = new FileOutputStream(Internals.descriptor(4));
    }

    /** Called by the JVM, with the path of the agent's jar. */
    public static void premain(String jar, Instrumentation given) {
        instrumentation = given;
        ClassPath.shimJar = jar;
    }

    /** Serves the runner until it closes its pipe. */
    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Internals.open(instrumentation);
        Recorder.open();
        RuntimeHooks.useSandboxFolders();
        new Worker().serve();
    }

    private void serve() throws IOException {
        send(Json.object("type", "hello", "protocol", 1, "runtime", System.getProperty("java.version")));
        Message load = receive();
        Session session;
        String loaded;
        try {
            if ("discover".equals(load.header().get("type"))) {
                send(Finder.answer(load.header()));
                RuntimeHooks.halt();
            }
            Compiled.given = load.body();
            session = new Session(load.header(), instrumentation);
            loaded = session.loaded();
        } catch (Throwable error) {
            send(Json.object("type", "failed", "error", LoadErrors.describe(error) + Gaps.firstReason()));
            RuntimeHooks.halt();
            return;
        }
        byte[] compiled = Compiled.take();
        send(loaded, compiled, compiled.length);
        while (true) {
            Message next = receive();
            send(session.run(next.header(), next.body()), session.body(), session.bodySize());
        }
    }

    private byte[] read(int size) throws IOException {
        byte[] data = new byte[size];
        if (requests.readNBytes(data, 0, size) < size) {
            RuntimeHooks.halt();
        }
        return data;
    }

    private Message receive() throws IOException {
        ByteBuffer lengths = ByteBuffer.wrap(read(LENGTHS)).order(ByteOrder.LITTLE_ENDIAN);
        byte[] text = read(lengths.getInt());
        // In a campaign it seldom changes.
        if (!Arrays.equals(text, lastText)) {
            lastText = text;
            lastHeader = Json.parse(new String(text, StandardCharsets.UTF_8));
        }
        return new Message(lastHeader, read(lengths.getInt()));
    }

    private void send(String header) throws IOException {
        send(header, new byte[0], 0);
    }

    private void send(String header, byte[] body, int size) throws IOException {
        byte[] data = header.getBytes(StandardCharsets.UTF_8);
        if (reply.capacity() < LENGTHS + data.length + size) {
            reply = ByteBuffer.allocate(LENGTHS + data.length + size).order(ByteOrder.LITTLE_ENDIAN);
        }
        reply.clear().putInt(data.length).putInt(size).put(data).put(body, 0, size);
        replies.write(reply.array(), 0, reply.position());
    }
}
