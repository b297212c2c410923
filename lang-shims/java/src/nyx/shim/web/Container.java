package nyx.shim.web;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import nyx.shim.base.ContainerCode;
import nyx.shim.base.Errors.LoadFailure;
import nyx.shim.load.ClassPath;

/** Finds Tomcat's jars. */
public final class Container {
    private static final String SYSTEM_JARS = "/usr/share/java/";
    private static final String TOMCAT = "org/apache/catalina/startup/Tomcat.class";
    private static final String RIVAL = "META-INF/services/.*ServletContainerInitializer"
            + "|org/apache/(catalina|coyote|jasper)/.*";

    /** The jars of a package, without the version's prefix: those that it needs, and those for JSP. */
    private record Edition(String api, String debian, String prefix, String core, String jsp) { }

    private static final String CORE = "catalina coyote util util-scan juli api jni servlet-api"
            + " annotations-api jaspic-api dbcp jdbc";
    private static final String JSP = "jasper jasper-el jsp-api el-api";
    private static final List<Edition> EDITIONS = List.of(
            new Edition("javax", "libtomcat9-java", "tomcat9-", CORE, JSP),
            new Edition("javax", "libtomcat9-embed-java", "tomcat9-embed-", "core", "jasper el"),
            new Edition("jakarta", "libtomcat10-java", "tomcat10-", CORE, JSP),
            new Edition("jakarta", "libtomcat10-embed-java", "tomcat10-embed-", "core", "jasper el"),
            new Edition("jakarta", "libtomcat11-java", "tomcat11-", CORE, JSP));

    private Container() { }

    /** Puts a Tomcat for {@code api}, javax or jakarta, first on the path, unless one is there. */
    static void addTo(ClassPath classPath, String api, boolean jsp) throws IOException, LoadFailure {
        ContainerCode.used = true;
        String own = ClassPath.holder(classPath.entries(), TOMCAT);
        if (own != null) {
            // An older servlet API may come before it.
            classPath.entries().remove(own);
            classPath.entries().add(0, own);
            return;
        }
        String wanted = null;
        for (Edition each : EDITIONS) {
            if (!each.api().equals(api)) {
                continue;
            }
            List<String> jars = new ArrayList<>();
            for (String name : (each.core() + (jsp ? " " + each.jsp() : "")).split(" ")) {
                jars.add(SYSTEM_JARS + each.prefix() + name + ".jar");
            }
            if (new File(jars.get(0)).isFile()) {
                classPath.entries().addAll(0, jars);
                if (jsp) {
                    classPath.entries().add(SYSTEM_JARS + "eclipse-jdt-core.jar");
                }
                return;
            }
            wanted = wanted == null ? each.debian() : wanted;
        }
        if (ClassPath.holder(classPath.provided, TOMCAT) != null) {
            classPath.entries().addAll(0, classPath.provided);
            return;
        }
        throw new LoadFailure(api + ".servlet needs Tomcat: install it (on Debian or Ubuntu: apt install "
                + wanted + "), or add tomcat-embed-core to \"classpath\"");
    }

    /**
     * Leaves out the provided jars that are parts of another container, or would start themselves in this
     * one.
     */
    static void dropRivals(ClassPath classPath) {
        classPath.provided.removeIf(jar -> ClassPath.holder(List.of(jar), RIVAL) != null);
    }

    static boolean isOwnJar(String path) {
        return new File(path).getName().startsWith("tomcat");
    }
}
