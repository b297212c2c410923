package nyx.shim.target;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.lang.StackWalker.StackFrame;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import nyx.shim.base.Frames;
import nyx.shim.base.Recorder;
import nyx.shim.base.Reflect;
import nyx.shim.base.Subclass;

/**
 * The HttpExchange that a handler of the JDK's server gets. Each part of its request holds the input,
 * and what it is told becomes a {@code response} record. The class is in a module that may be absent.
 */
public final class ExchangeStandIn implements Subclass.Handler {
    private static final Queue<ExchangeStandIn> ANSWERED = new ConcurrentLinkedQueue<>();
    private static final int PORT = 80;

    private static Class<?> exchangeClass;
    private static Class<?> headersClass;

    private final byte[] input;
    private final boolean posts;
    private final Map<?, ?> headers;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private final ByteArrayInputStream sent;
    private int status = -1;
    private String head;
    private List<StackFrame> place;

    private ExchangeStandIn(byte[] input, boolean posts) throws ReflectiveOperationException {
        this.input = input;
        this.posts = posts;
        headers = (Map<?, ?>) headersClass.getSuperclass().getConstructor().newInstance();
        sent = new ByteArrayInputStream(input);
    }

    static boolean fits(Class<?> type) {
        return type.getName().equals("com.sun.net.httpserver.HttpExchange");
    }

    static Object of(Class<?> type, byte[] input, boolean posts) throws ReflectiveOperationException {
        if (exchangeClass == null) {
            Class<?> headers = type.getMethod("getRequestHeaders").getReturnType();
            headersClass = Subclass.of(headers, Set.of("getFirst"));
            exchangeClass = Subclass.of(type, Set.of());
        }
        return handled(exchangeClass, new ExchangeStandIn(input, posts));
    }

    private static Object handled(Class<?> type, Subclass.Handler handler)
            throws ReflectiveOperationException {
        Object made = type.getConstructor().newInstance();
        Reflect.set(made, "handler", handler);
        return made;
    }

    public static void finishAll() {
        for (ExchangeStandIn each = ANSWERED.poll(); each != null; each = ANSWERED.poll()) {
            Recorder.write("http.response",
                    new Object[] {each.body.toByteArray(), each.status, each.head}, "", each.place);
        }
    }

    @Override
    public Object handle(String name, Object[] args) throws Exception {
        return switch (name) {
            case "getRequestMethod" -> posts ? "POST" : "GET";
            case "getProtocol" -> "HTTP/1.1";
            case "getRequestURI" -> uri();
            case "getRequestBody" -> sent;
            case "getRequestHeaders" -> handled(headersClass, (method, key) -> header(key[0]));
            case "getLocalAddress", "getRemoteAddress" ->
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), PORT);
            case "getResponseHeaders" -> headers;
            case "getResponseBody" -> body;
            case "getResponseCode" -> status;
            case "sendResponseHeaders" -> answer((Integer) args[0]);
            default -> null;
        };
    }

    /** A victim's browser cannot be made to send another host, and no server lets in a line break. */
    private String header(Object name) {
        return "host".equalsIgnoreCase(String.valueOf(name)) ? "localhost"
                : new String(input, StandardCharsets.ISO_8859_1).replaceAll("[\r\n]", " ");
    }

    /** An input that is a path, or a query of names and values, stays as it is there. */
    private URI uri() {
        String text = new String(input, StandardCharsets.ISO_8859_1);
        String path = encoded(text.startsWith("/") ? text : "/" + text, "/");
        boolean isQuery = text.matches("\\w+=([\\w=&+.~-]|%\\p{XDigit}{2})*");
        String query = isQuery ? text : "name=" + encoded(text, "");
        return URI.create(path.replaceFirst("^//", "/%2F") + "?" + query);
    }

    private static String encoded(String bytes, String kept) {
        StringBuilder out = new StringBuilder();
        for (char each : bytes.toCharArray()) {
            boolean plain = each < Byte.MAX_VALUE && Character.isLetterOrDigit(each)
                    || ("-._~" + kept).indexOf(each) >= 0;
            out.append(plain ? String.valueOf(each) : "%" + HexFormat.of().toHexDigits((byte) each));
        }
        return out.toString();
    }

    private Object answer(int code) {
        StringBuilder lines = new StringBuilder();
        headers.forEach((name, values) ->
                ((List<?>) values).forEach(value -> lines.append(name + ": " + value + "\r\n")));
        status = code;
        head = lines.toString();
        place = Frames.current();
        ANSWERED.add(this);
        return null;
    }
}
