package nyx.shim.target;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.StackWalker.StackFrame;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import nyx.shim.base.Frames;
import nyx.shim.base.Recorder;
import nyx.shim.base.Reflect;
import nyx.shim.base.Subclass;

/** The HttpServletResponse that a function gets. What it was told becomes a {@code response} record. */
public final class ResponseStandIn implements InvocationHandler {
    private static final Queue<ResponseStandIn> USED = new ConcurrentLinkedQueue<>();
    private static final int OK = 200;
    private static final int FOUND = 302;
    private static final int BYTE = 0xff;

    private static Class<?> streamClass;

    private final InvocationHandler otherwise;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final StringWriter body = new StringWriter();
    private int status = OK;
    private List<StackFrame> place;

    ResponseStandIn(InvocationHandler otherwise) {
        this.otherwise = otherwise;
    }

    public static void finishAll() {
        for (ResponseStandIn each = USED.poll(); each != null; each = USED.poll()) {
            StringBuilder head = new StringBuilder();
            // A container sends control characters as spaces.
            each.headers.forEach((name, value) ->
                    head.append((name + ": " + value).replaceAll("[\\p{Cntrl}&&[^\t]]", " ")).append("\r\n"));
            Recorder.write("http.response",
                    new Object[] {each.body.toString(), each.status, head.toString()}, "", each.place);
        }
    }

    @Override
    public Object invoke(Object self, Method method, Object[] args) throws Throwable {
        switch (method.getName()) {
            case "sendRedirect" -> {
                status = FOUND;
                headers.put("Location", (String) args[0]);
            }
            case "setHeader", "addHeader" -> headers.put((String) args[0], (String) args[1]);
            case "setContentType" -> headers.put("Content-Type", (String) args[0]);
            case "setStatus" -> status = (Integer) args[0];
            case "encodeURL", "encodeRedirectURL" -> {
                return args[0];
            }
            case "getWriter" -> {
                use();
                return new PrintWriter(body);
            }
            case "getOutputStream" -> {
                use();
                return stream(method.getReturnType());
            }
            default -> {
                return otherwise.invoke(self, method, args);
            }
        }
        use();
        return null;
    }

    /** Markup and markers are ASCII, so each byte may stand for a character. */
    private Object stream(Class<?> type) throws ReflectiveOperationException {
        streamClass = streamClass != null ? streamClass : Subclass.of(type, Set.of());
        Object stream = Reflect.make(streamClass);
        Reflect.set(stream, "handler", (Subclass.Handler) (name, args) -> {
            if (name.equals("write")) {
                body.write((Integer) args[0] & BYTE);
            }
            return true;
        });
        return stream;
    }

    private void use() {
        if (place == null) {
            USED.add(this);
        }
        place = Frames.current();
    }
}
