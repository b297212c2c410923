package nyx.shim.web;

import static nyx.shim.base.Reflect.call;
import static nyx.shim.base.Reflect.get;
import static nyx.shim.base.Reflect.make;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import nyx.shim.base.ContainerCode;
import nyx.shim.base.Errors.LoadFailure;
import nyx.shim.base.Gaps;
import nyx.shim.base.Reflect;
import nyx.shim.base.Subclass;
import nyx.shim.load.ClassPath;
import nyx.shim.load.LoadErrors;

/** An embedded Tomcat with one application and no connector. */
final class Tomcat {
    private static final String CATALINA = "org.apache.catalina.";
    private static final String JASPER = "org.apache.jasper.servlet.JspServlet";
    private static final String WEB_PARTS = "META-INF/(.*\\.tld|web-fragment\\.xml|resources/.*)";
    /** Held here, because the JDK forgets the settings of a logger that nobody holds. */
    private static final List<Logger> LOGGERS = new ArrayList<>();

    final Object service;
    final Object context;

    private final Object tomcat;
    private final List<LogRecord> complaints = new ArrayList<>();

    Tomcat(WebLayout layout) throws IOException, ReflectiveOperationException, LoadFailure {
        listen();
        call(Reflect.load("org.apache.tomcat.util.modeler.Registry"), "disableRegistry");
        tomcat = make(CATALINA + "startup.Tomcat");
        call(tomcat, "setBaseDir", WebLayout.scratch("tomcat").getPath());
        service = call(tomcat, "getService");
        call(call(tomcat, "getEngine"), "setBackgroundProcessorDelay", -1);
        Object host = call(tomcat, "getHost");
        Object errorPages = make(CATALINA + "valves.ErrorReportValve");
        call(errorPages, "setShowReport", false);
        call(call(host, "getPipeline"), "addValve", errorPages);

        context = make(CATALINA + "core.StandardContext");
        call(context, "setName", "");
        call(context, "setPath", "");
        call(context, "setDocBase", layout.root.getPath());
        // The classes are on the JVM's own class path, and are mounted only to be scanned.
        call(context, "setDelegate", true);
        call(context, "setParentClassLoader", ClassLoader.getSystemClassLoader());
        call(context, "setAllowCasualMultipartParsing", true);
        call(call(context, "getJarScanner"), "setScanClassPath", false);
        call(call(context, "getJarScanner"), "setScanManifest", false);
        mountClasses(layout);
        configure(layout);
        call(host, "addChild", context);
        start();
    }

    private void mountClasses(WebLayout layout) throws ReflectiveOperationException {
        Object resources = make(CATALINA + "webresources.StandardRoot", context);
        for (File folder : layout.classFolders) {
            call(resources, "addPreResources", make(CATALINA + "webresources.DirResourceSet",
                    resources, "/WEB-INF/classes", folder.getPath(), "/"));
        }
        // Tomcat looks for tag libraries, fragments and static files only in the application's own folder.
        for (String jar : layout.classPath.entries()) {
            if (!jar.startsWith(layout.root + "/WEB-INF/lib/") && !Container.isOwnJar(jar)
                    && ClassPath.holder(List.of(jar), WEB_PARTS) != null) {
                call(resources, "addPreResources", make(CATALINA + "webresources.FileResourceSet",
                        resources, "/WEB-INF/lib/" + new File(jar).getName(), jar, "/"));
            }
        }
        call(context, "setResources", resources);
    }

    private void configure(WebLayout layout) throws IOException, ReflectiveOperationException, LoadFailure {
        boolean naming = layout.whole && Naming.configure(tomcat, context, layout.root);
        // Looking for @Resource loads every servlet, and fails them all if one cannot be loaded.
        String injection = "applicationAnnotationsConfig";
        config(naming ? Set.of() : layout.whole ? Set.of(injection)
                : Set.of(injection, "getContextWebXmlSource"));
        if (!exists("javax.annotation.PostConstruct") && !exists("jakarta.annotation.PostConstruct")) {
            call(context, "setInstanceManager", make("org.apache.tomcat.SimpleInstanceManager"));
        }
        addDefault("default", CATALINA + "servlets.DefaultServlet", "/");
        if (exists(JASPER)) {
            Object jsp = addDefault("jsp", JASPER, "*.jsp");
            call(jsp, "addInitParameter", "development", "false");
            warmUpJasper(layout);
            call(context, "addWelcomeFile", "index.jsp");
        }
        call(context, "addWelcomeFile", "index.html");
        call(tomcat.getClass(), "addDefaultMimeTypeMappings", context);
    }

    /** The first page takes longer to compile than an input may, so one is compiled at the start. */
    private void warmUpJasper(WebLayout layout) throws ReflectiveOperationException {
        if (!layout.pages.isEmpty()) {
            Object wrapper = call(context, "createWrapper");
            call(wrapper, "setName", "nyx-first-page");
            call(wrapper, "setServletClass", JASPER);
            call(wrapper, "addInitParameter", "jspFile",
                    "/" + layout.root.toPath().relativize(layout.pages.get(0).toPath()));
            call(wrapper, "setLoadOnStartup", Integer.MAX_VALUE);
            call(context, "addChild", wrapper);
        }
    }

    private void config(Set<String> skipped) throws ReflectiveOperationException {
        Object config = make(Subclass.of(Reflect.load(CATALINA + "startup.ContextConfig"), skipped));
        Reflect.set(config, "handler", (Subclass.Handler) (name, args) -> null);
        call(config, "setDefaultWebXml", call(tomcat, "noDefaultWebXmlPath"));
        call(context, "addLifecycleListener", config);
    }

    private Object addDefault(String name, String type, String pattern) throws ReflectiveOperationException {
        Object wrapper = add(name, type, pattern);
        call(wrapper, "setOverridable", true);
        return wrapper;
    }

    /** Maps a servlet, which is made when it is first needed. */
    Object add(String name, String type, String pattern) throws ReflectiveOperationException {
        Object wrapper = call(context, "createWrapper");
        call(wrapper, "setName", name);
        call(wrapper, "setServletClass", type);
        call(context, "addChild", wrapper);
        call(context, "addServletMappingDecoded", pattern, name);
        return wrapper;
    }

    static boolean exists(String type) {
        return ClassLoader.getSystemResource(type.replace('.', '/') + ".class") != null;
    }

    private void start() throws ReflectiveOperationException, LoadFailure {
        Throwable failure = null;
        try {
            call(tomcat, "start");
        } catch (ReflectiveOperationException error) {
            failure = error;
        }
        LOGGERS.forEach(logger -> logger.setLevel(Level.OFF));
        LogRecord first = complaints.isEmpty() ? null : complaints.get(0);
        Throwable cause = first != null && first.getThrown() != null ? first.getThrown() : failure;
        String said = cause != null ? LoadErrors.describe(ContainerCode.unwrap(cause))
                : first != null ? first.getMessage() : "the application did not start";
        if (failure != null || !(Boolean) get(context, "getState.isAvailable")) {
            throw new LoadFailure(said + (said.contains("NameNotFoundException")
                    ? ". " + Naming.REMEDY : ""));
        } else if (first != null) {
            Gaps.add("route", "start", "part of the application failed to start: " + said,
                    "Give it what it lacks, with \"classpath\", \"env\" or \"services\".");
        }
    }

    /** Tomcat logs why an application did not start, and throws nothing. */
    private void listen() {
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord entry) {
                complaints.add(entry);
            }

            @Override
            public void flush() { }

            @Override
            public void close() { }
        };
        for (String name : List.of("catalina", "coyote", "tomcat", "jasper", "naming")) {
            Logger logger = Logger.getLogger("org.apache." + name);
            logger.setUseParentHandlers(false);
            logger.setLevel(Level.SEVERE);
            logger.addHandler(handler);
            LOGGERS.add(logger);
        }
    }
}
