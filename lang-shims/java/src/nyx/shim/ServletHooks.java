package nyx.shim;

import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What happens to a request inside Tomcat: who serves it, what they read and what they throw. */
final class ServletHooks {
    private static final String CORE = "org.apache.catalina.core.";
    private static final String REQUEST = "org.apache.catalina.connector.RequestFacade";
    /** Stands for the query string, and for the form too if one could have been sent. */
    private static final String PARAMETER = "parameter";
    private static final String TEXT = "(Ljava/lang/String;";
    private static final Set<List<String>> READS = Collections.synchronizedSet(new LinkedHashSet<>());

    /** The servlet's name, the method, the servlet's own path and what it threw, or null. */
    static volatile String servlet;
    static volatile String method;
    static volatile String path;
    static volatile Throwable thrown;

    private static volatile boolean learning;

    private ServletHooks() { }

    static List<Hook> rows() {
        List<Hook> rows = new ArrayList<>(List.of(
                Hook.before(CORE + "StandardWrapperValve", "invoke", ServletHooks::serve),
                Hook.before(CORE + "StandardWrapperValve", "exception",
                        (self, args) -> thrown = (Throwable) args[2]),
                named(REQUEST, "getHeader getHeaders getIntHeader getDateHeader", "header"),
                named(REQUEST, "getPart", "file"),
                fixed(REQUEST, "getHeaderNames", "header", "*"),
                fixed(REQUEST, "getCookies", "cookie", "*"),
                fixed(REQUEST, "getQueryString", "query", "*"),
                fixed(REQUEST, "getParts", "file", "*"),
                fixed(REQUEST, "getReader getInputStream", "body", ""),
                named("com.google.gson.JsonObject", "get has getAsJsonPrimitive", "json"),
                named("com.fasterxml.jackson.databind.node.ObjectNode", "get" + TEXT + " path" + TEXT, "json"),
                named("org.json.JSONObject", "opt has", "json")));
        // After a forward, the second class answers from its own copy of the parameters.
        for (String owner : List.of(REQUEST, CORE + "ApplicationHttpRequest")) {
            rows.add(named(owner, "getParameter getParameterValues", PARAMETER));
            rows.add(fixed(owner, "getParameterMap getParameterNames", PARAMETER, "*"));
        }
        return rows;
    }

    static void begin(boolean learn) {
        learning = learn;
        servlet = null;
        thrown = null;
        READS.clear();
    }

    /** Null if there were none. */
    static List<List<String>> reads() {
        return READS.isEmpty() ? null : new ArrayList<>(READS);
    }

    private static void serve(Object self, Object[] args) throws ReflectiveOperationException {
        if (servlet == null) {
            servlet = (String) Reflect.get(args[0], "getWrapper.getName");
            method = (String) Reflect.get(args[0], "getMethod");
            path = (String) Reflect.get(args[0], "getServletPath");
        }
    }

    private static Hook named(String owner, String methods, String place) {
        return Hook.before(owner, methods, (self, args) -> read(place, args[0]));
    }

    private static Hook fixed(String owner, String methods, String place, String name) {
        return Hook.before(owner, methods, (self, args) -> read(place, name));
    }

    private static void read(String place, Object key) {
        if (!learning || !(key instanceof String name) || !isAskedByApplication()) {
            return;
        }
        if (place.equals(PARAMETER)) {
            READS.add(List.of("POST".equals(method) ? "form" : "query", name));
        } else if (!place.equals("json") || READS.contains(List.of("body", ""))) {
            READS.add(List.of(place, name));
        }
    }

    /** Wrappers of the request pass a call on under the same name. */
    private static boolean isAskedByApplication() {
        List<StackFrame> frames = Frames.current();
        for (StackFrame frame : frames) {
            if (!frame.getMethodName().equals(frames.get(0).getMethodName())) {
                String caller = frame.getClassName();
                // These two read for a page's ${param.name} and <jsp:setProperty>.
                return !Container.holds(frame.getDeclaringClass()) || caller.contains(".jsp.el.")
                        || caller.endsWith(".JspRuntimeLibrary");
            }
        }
        return false;
    }
}
