package nyx.shim.web;

import static nyx.shim.base.Reflect.call;
import static nyx.shim.base.Reflect.make;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import nyx.shim.base.Internals;
import nyx.shim.base.Pending;
import nyx.shim.base.Reflect;
import nyx.shim.base.Subclass;

/** A socket in memory for Tomcat's own HTTP/1.1 processor, so that all its checks apply. */
final class Connection implements Subclass.Handler {
    static final int MOST_OUTPUT = 8 << 20;

    private static final String NET = "org.apache.tomcat.util.net.";
    private static final int BUFFER = 8192;
    private static final int MOST_HEADER_BYTES = 64 << 10;
    private static final Map<String, Object> ADDRESSES = Map.of("localAddr", "127.0.0.1",
            "localName", "localhost", "localPort", 80, "remoteAddr", "127.0.0.1",
            "remoteHost", "localhost", "remotePort", 50_000);

    private final Object protocol;
    private final Object adapter;
    private final Object socket;
    private final Class<?> events;
    private final Queue<Object> due = new ConcurrentLinkedQueue<>();
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private volatile CompletableFuture<Object> woken = new CompletableFuture<>();
    private Object processor;
    private ByteBuffer input;

    Connection(Object service) throws ReflectiveOperationException {
        Object connector = make("org.apache.catalina.connector.Connector");
        call(connector, "setService", service);
        call(connector, "setParseBodyMethods", "POST");
        // As behind a proxy that ends TLS, so that nothing is redirected to https.
        call(connector, "setSecure", true);
        protocol = call(connector, "getProtocolHandler");
        call(protocol, "setUseSendfile", false);
        call(protocol, "setMaxHttpHeaderSize", MOST_HEADER_BYTES);
        adapter = make("org.apache.catalina.connector.CoyoteAdapter", connector);
        events = Reflect.load(NET + "SocketEvent");
        Object endpoint = Internals.field(Reflect.load("org.apache.coyote.AbstractProtocol"), "endpoint")
                .get(protocol);
        Set<String> named = Set.of("execute", "processSocket");
        socket = make(Subclass.of(Reflect.load(NET + "SocketWrapperBase"), named), this, endpoint);
        Reflect.set(socket, "handler", this);
        Reflect.set(socket, "socketBufferHandler", make(NET + "SocketBufferHandler", BUFFER, BUFFER, false));
        for (Map.Entry<String, Object> each : ADDRESSES.entrySet()) {
            Reflect.set(socket, each.getKey(), each.getValue());
        }
    }

    /** What the server sends in answer. */
    byte[] exchange(byte[] request) throws ReflectiveOperationException {
        Object current = processor != null ? processor
                : make("org.apache.coyote.http11.Http11Processor", protocol, adapter);
        processor = null;
        input = ByteBuffer.wrap(request);
        output.reset();
        due.clear();
        call(socket, "setKeepAliveLeft", Integer.MAX_VALUE);
        Object event = call(events, "valueOf", "OPEN_READ");
        while (event != null) {
            call(current, "process", socket, event);
            if (!(Boolean) call(current, "isAsync")) {
                call(current, "recycle");
                processor = current;
                break;
            }
            event = nextEvent();
        }
        return output.toByteArray();
    }

    /** What an asynchronous servlet asks for next, or null if it takes too long. */
    private Object nextEvent() {
        woken = new CompletableFuture<>();
        if (due.isEmpty()) {
            Pending.await(woken);
        }
        woken.complete(null);
        return due.poll();
    }

    @Override
    public Object handle(String name, Object[] args) throws EOFException {
        switch (name) {
            case "read" -> {
                return read(args[1] instanceof ByteBuffer to
                        ? to : ByteBuffer.wrap((byte[]) args[1], (Integer) args[2], (Integer) args[3]));
            }
            case "doWrite" -> write((ByteBuffer) args[1]);
            case "execute" -> new Thread((Runnable) args[0]).start();
            case "processSocket" -> {
                due.add(args[0]);
                woken.complete(null);
            }
            case "isReadyForRead" -> {
                return input.hasRemaining();
            }
            default -> {
                return name.equals("flushNonBlocking") ? Boolean.FALSE : null;
            }
        }
        return null;
    }

    private int read(ByteBuffer to) throws EOFException {
        if (!input.hasRemaining()) {
            throw new EOFException();
        }
        int size = Math.min(to.remaining(), input.remaining());
        to.put(input.array(), input.position(), size);
        input.position(input.position() + size);
        return size;
    }

    private void write(ByteBuffer from) {
        byte[] data = new byte[from.remaining()];
        from.get(data);
        if (output.size() < MOST_OUTPUT) {
            output.writeBytes(data);
        }
    }
}
