package nyx.shim.web;

import static nyx.shim.base.Reflect.call;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import nyx.shim.base.ContainerCode;
import nyx.shim.base.Errors.LoadFailure;
import nyx.shim.base.Gaps;
import nyx.shim.base.Recorder;
import nyx.shim.base.Reflect;
import nyx.shim.load.Sources;
import nyx.shim.target.Target;

/** An {@code app}: its routes, from the container's own table, and the serving of one request. */
public final class WebApp {
    private final WebLayout layout;
    private final Tomcat tomcat;
    private final Connection connection;
    private final List<Map<String, Object>> routes = new ArrayList<>();
    /** Frames by HTTP method, for each servlet's name or page's path. */
    private final Map<String, Map<String, List<Object>>> handlers = new HashMap<>();
    private boolean entered;

    public WebApp(WebLayout layout) throws IOException, ReflectiveOperationException, LoadFailure {
        this.layout = layout;
        tomcat = new Tomcat(layout);
        connection = new Connection(tomcat.service);
        // Tomcat answers this itself, and loads its classes while no input's time is running.
        connection.exchange("OPTIONS * HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(StandardCharsets.UTF_8));
        Pages.root = layout.root;
        addMapped();
        if (routes.isEmpty() || !layout.whole) {
            mapTheRest();
            routes.clear();
            addMapped();
        }
        if (layout.source == null && layout.className == null) {
            addPages();
            Filters.addGaps(tomcat.context, layout);
        }
        if (routes.isEmpty()) {
            throw new LoadFailure("found no servlet"
                    + (layout.className == null ? "" : " " + layout.className));
        }
        if (layout.source == null && !layout.whole) {
            Sources.setHome(Reflect.load(layout.className));
        }
    }

    public List<Map<String, Object>> routes() {
        return routes;
    }

    /** Whether the handler of the latest request's route began to run. */
    public boolean entered() {
        return entered;
    }

    private boolean isWanted(String type) throws IOException {
        return !type.startsWith("org.apache.catalina.") && !type.startsWith("org.apache.jasper.")
                && (layout.source == null
                        || layout.source.getName().equals(ServletFacts.of(type).sourceFile()))
                && (layout.className == null || ("." + type.replace('$', '.') + ".")
                        .contains("." + layout.className.replace('$', '.') + "."));
    }

    /** Servlets' names by pattern. */
    private Map<String, String> mappings() throws ReflectiveOperationException {
        Map<String, String> all = new TreeMap<>();
        for (String pattern : (String[]) call(tomcat.context, "findServletMappings")) {
            all.put(pattern, (String) call(tomcat.context, "findServletMapping", pattern));
        }
        return all;
    }

    private String classOf(String servlet) throws ReflectiveOperationException {
        return (String) call(call(tomcat.context, "findChild", servlet), "getServletClass");
    }

    private void addMapped() throws IOException, ReflectiveOperationException {
        for (Map.Entry<String, String> each : mappings().entrySet()) {
            String type = classOf(each.getValue());
            Object page = call(call(tomcat.context, "findChild", each.getValue()), "findInitParameter",
                    "jspFile");
            if (page != null && layout.source == null && layout.className == null) {
                addPage(each.getValue(), each.getKey(), new File(layout.root, (String) page));
            }
            if (type == null || !isWanted(type)) {
                continue;
            }
            ServletFacts facts = ServletFacts.of(type);
            if (!Tomcat.exists(type)) {
                Gaps.add("route", type, "the class of the servlet " + type + " is missing",
                        "Build the project first, or add its jar to \"classpath\".");
            } else if (facts.isLibrary() && layout.className == null) {
                Gaps.add("route", type, "the servlet " + type + " is a library's, and the routes behind it"
                        + " cannot be listed", "Name the methods behind them as \"entry\" targets.");
            }
            handlers.put(each.getValue(), facts.handlers());
            String name = each.getKey();
            for (String path : paths(each.getKey(), facts)) {
                add(name == null ? path : name, path, facts.handlers(), facts.constants(), name == null);
                name = null;
            }
        }
    }

    /** Servlets that nothing maps, as when a main method would. Each goes below its class's name. */
    private void mapTheRest() throws IOException, ReflectiveOperationException {
        Set<String> mapped = new HashSet<>();
        for (String servlet : mappings().values()) {
            mapped.add(classOf(servlet));
        }
        for (File folder : layout.classFolders) {
            for (File file : Sources.below(folder, ".class")) {
                String path = folder.toPath().relativize(file.toPath()).toString();
                String type = path.substring(0, path.lastIndexOf('.')).replace('/', '.');
                if (ServletFacts.of(type).isServlet() && isWanted(type) && mapped.add(type)) {
                    Object wrapper = tomcat.add(type, type, "/" + type.replaceAll(".*[.$]", "") + "/*");
                    call(wrapper, "setAsyncSupported", true);
                }
            }
        }
    }

    private void addPages() {
        for (File page : layout.pages) {
            String path = "/" + layout.root.toPath().relativize(page.toPath());
            if (!path.startsWith("/WEB-INF/") && !path.startsWith("/META-INF/")) {
                addPage(path, path, page);
            }
        }
    }

    private void addPage(String key, String pattern, File page) {
        List<Object> frame = List.of(Sources.outward(page.getPath()), 1, page.getName());
        handlers.put(key, new TreeMap<>(Map.of("GET", frame, "POST", frame)));
        String path = pattern.startsWith("/") ? pattern : "/" + pattern;
        add(pattern, path.replace("*", "{path}"), handlers.get(key), List.of(), false);
    }

    /** Paths that match: one with a variable for the wildcard, and each that the servlet knows. */
    private static Set<String> paths(String pattern, ServletFacts facts) {
        boolean suffix = pattern.startsWith("*.");
        if (!suffix && !pattern.endsWith("/*") && !pattern.equals("/")) {
            return Set.of(pattern.isEmpty() ? "/" : pattern);
        }
        String before = suffix ? "" : pattern.substring(0, pattern.lastIndexOf('/'));
        String after = suffix ? pattern.substring(1) : "";
        Set<String> paths = new LinkedHashSet<>(List.of(before + "/{path}" + after));
        for (String known : facts.paths()) {
            paths.add((known.startsWith(before + "/") ? "" : before) + known
                    + (known.endsWith("/") ? "{path}" : "") + (known.endsWith(after) ? "" : after));
        }
        return paths;
    }

    private void add(String pattern, String path, Map<String, List<Object>> frames, List<String> constants,
            boolean guessed) {
        frames.forEach((method, frame) -> routes.add(Map.of(
                "route", method + " " + (pattern.isEmpty() ? "/" : pattern), "path", path,
                "file", frame.get(0), "line", frame.get(1), "constants", constants, "optional", guessed)));
    }

    /** In the shape that {@link Target#calls} gives. */
    public List<Callable<Callable<Object>>> calls(byte[] request) {
        return List.of(() -> () -> serve(request));
    }

    private Object serve(byte[] request) throws ReflectiveOperationException, ExecutionException {
        entered = false;
        byte[] sent = connection.exchange(request);
        Map<String, List<Object>> frames = ServletHooks.servlet == null
                ? null : handlers.getOrDefault(ServletHooks.servlet, handlers.get(ServletHooks.path));
        List<Object> frame = frames == null ? null : frames.get(ServletHooks.method);
        String handler = frame == null ? "" : (String) frame.get(2);
        entered = ServletHooks.BEGUN.contains(handler.contains(".") ? "_jspService" : handler);
        Recorder.writeAt("http.response", Response.arguments(sent), "",
                frame == null ? List.of() : List.of(frame));
        if (ServletHooks.thrown != null) {
            throw new ExecutionException(ContainerCode.unwrap(ServletHooks.thrown));
        }
        return null;
    }
}
