package nyx.shim.web;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import nyx.shim.base.ContainerCode;
import nyx.shim.base.Frames;
import nyx.shim.base.Recorder;
import nyx.shim.base.Reflect;
import nyx.shim.hooks.Hook;
import nyx.shim.target.Shapes;

/** What happens to a request inside Tomcat: who serves it, what they read and what they throw. */
public final class ServletHooks {
    private static final String CORE = "org.apache.catalina.core.";
    private static final String REQUEST = "org.apache.catalina.connector.RequestFacade";
    /** Stands for the form of a POST, and otherwise for the query string. */
    private static final String PARAMETER = "parameter";
    private static final int MOST_DEPTH = 3;
    private static final String TEXT = "(Ljava/lang/String;";
    /** They act for a page's expressions and tags. */
    private static final List<String> FOR_PAGES = List.of("javax.servlet.jsp.", "jakarta.servlet.jsp.",
            "org.apache.jasper.el.", "org.apache.jasper.runtime.JspRuntimeLibrary");
    private static final Set<List<String>> READS = Collections.synchronizedSet(new LinkedHashSet<>());

    /** The servlet's name, the method, the servlet's own path and what it threw, or null. */
    static volatile String servlet;
    static volatile String method;
    static volatile String path;
    static volatile Throwable thrown;

    /** The names of the handlers that began to run for the request itself, and not after a forward. */
    static final Set<String> BEGUN = ConcurrentHashMap.newKeySet();

    private static volatile boolean learning;

    private ServletHooks() { }

    public static List<Hook> rows(Path root) {
        List<Hook> rows = new ArrayList<>(List.of(
                Hook.before(CORE + "StandardWrapperValve", "invoke", ServletHooks::serve),
                Hook.before(CORE + "StandardWrapperValve", "exception",
                        (self, args) -> thrown = (Throwable) args[2]),
                Hook.before(CORE + "ApplicationContext", "getResource getResourceAsStream getResourcePaths"
                        + " getRequestDispatcher", (self, args) -> resource(root, (String) args[0])),
                named(REQUEST, "getHeader getHeaders getIntHeader getDateHeader", "header"),
                named(REQUEST, "getPart", "file"),
                fixed(REQUEST, "getHeaderNames", "header", "*"),
                fixed(REQUEST, "getCookies", "cookie", "*"),
                fixed(REQUEST, "getQueryString", "query", "*"),
                fixed(REQUEST, "getParts", "file", "*"),
                fixed(REQUEST, "getReader getInputStream", "body", ""),
                named("com.google.gson.JsonObject", "get has getAsJsonPrimitive", "json"),
                named("com.fasterxml.jackson.databind.node.ObjectNode",
                        "get" + TEXT + " path" + TEXT, "json"),
                Hook.before("com.google.gson.Gson", "fromJson", ServletHooks::bound),
                Hook.before("com.fasterxml.jackson.databind.ObjectMapper", "readValue", ServletHooks::bound),
                fixed("com.google.gson.stream.JsonReader", "<init>", "json", ""),
                fixed("com.fasterxml.jackson.databind.ObjectMapper", "readTree readValue", "json", ""),
                fixed("org.json.JSONTokener", "<init>", "json", ""),
                named("org.json.JSONObject", "opt has", "json")));
        // After a forward, the second class answers from its own copy of the parameters.
        for (String owner : List.of(REQUEST, CORE + "ApplicationHttpRequest")) {
            rows.add(named(owner, "getParameter getParameterValues", PARAMETER));
            rows.add(fixed(owner, "getParameterMap getParameterNames", PARAMETER, "*"));
        }
        for (String name : List.of("doGet", "doPost", "doPut", "doDelete", "doPatch", "service",
                "_jspService")) {
            rows.add(Hook.before("*ServletResponse;)V",
                    name + "(Ljavax/servlet/ " + name + "(Ljakarta/servlet/",
                    (self, args) -> handle(name, args[0])));
        }
        return rows;
    }

    public static void begin(boolean learn) {
        learning = learn;
        servlet = null;
        thrown = null;
        READS.clear();
        BEGUN.clear();
    }

    /** Null if there were none. */
    public static List<List<String>> reads() {
        return READS.isEmpty() ? null : new ArrayList<>(READS);
    }

    private static void serve(Object self, Object[] args) throws ReflectiveOperationException {
        if (servlet == null) {
            servlet = (String) Reflect.get(args[0], "getWrapper.getName");
            method = (String) Reflect.get(args[0], "getMethod");
            path = (String) Reflect.get(args[0], "getServletPath");
        }
    }

    private static void handle(String name, Object request) throws ReflectiveOperationException {
        if (request != null && !BEGUN.contains(name)
                && String.valueOf(Reflect.call(request, "getDispatcherType")).equals("REQUEST")) {
            BEGUN.add(name);
        }
    }

    private static Hook named(String owner, String methods, String place) {
        return Hook.before(owner, methods, (self, args) -> read(place, args[0]));
    }

    private static Hook fixed(String owner, String methods, String place, String name) {
        return Hook.before(owner, methods, (self, args) -> read(place, name));
    }

    private static void read(String place, Object key) {
        if (!learning || !(key instanceof String name) || application(Frames.current()).isEmpty()) {
            return;
        }
        if (place.equals(PARAMETER)) {
            READS.add(List.of("POST".equals(method) ? "form" : "query", name));
        } else if (!place.equals("json") || READS.contains(List.of("body", ""))) {
            READS.add(List.of(place, name));
        }
    }

    /** JSON that is bound to a class: its text fields are inputs. */
    private static void bound(Object self, Object[] args) {
        if (learning && args.length > 1 && !Frames.isDelegated(Frames.current())) {
            readFields(args[1] instanceof Type type ? type : Map.class, "", 0);
        }
    }

    private static void readFields(Type type, String name, int depth) {
        Class<?> raw = Shapes.raw(type);
        String prefix = name.isEmpty() ? "" : name + ".";
        if (raw == String.class) {
            read("json", name);
        } else if (Map.class.isAssignableFrom(raw) && name.isEmpty()) {
            read("json", "*");
        } else if (raw.isArray()) {
            readFields(raw.getComponentType(), prefix + "0", depth);
        } else if (Collection.class.isAssignableFrom(raw) && type instanceof ParameterizedType list) {
            readFields(list.getActualTypeArguments()[0], prefix + "0", depth);
        } else if (depth < MOST_DEPTH && !Frames.isJdk(raw)
                && !raw.getName().startsWith("com.google.gson.")) {
            for (Field field : Shapes.fields(raw)) {
                readFields(field.getGenericType(), prefix + field.getName(), depth + 1);
            }
        }
    }

    /** Tomcat refuses a name that leaves the web root, but not one that climbs into WEB-INF. */
    private static void resource(Path root, String given) {
        List<StackFrame> all = Frames.current();
        String method = all.get(0).getMethodName();
        List<StackFrame> frames = application(all);
        if (given == null || !given.startsWith("/") || given.indexOf(0) >= 0 || frames.isEmpty()) {
            return;
        }
        String path = root + (method.endsWith("Dispatcher") ? given.split("[?;]")[0] : given);
        if (Path.of(path).normalize().startsWith(root)) {
            Recorder.write("ServletContext." + method, new Object[] {path}, "", frames);
        }
    }

    /**
     * The frames from the application's call outwards, or none if the container asked for itself.
     * Wrappers pass a call on under the same name.
     */
    private static List<StackFrame> application(List<StackFrame> frames) {
        for (int i = 1; i < frames.size(); i++) {
            StackFrame frame = frames.get(i);
            if (!ContainerCode.holds(frame.getDeclaringClass())) {
                return frames.subList(i, frames.size());
            } else if (!frame.getMethodName().equals(frames.get(0).getMethodName())
                    && !Frames.within(frames.subList(i, i + 1), FOR_PAGES)) {
                break;
            }
        }
        return List.of();
    }
}
