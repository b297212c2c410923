package nyx.shim.web;

import static nyx.shim.base.Reflect.call;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import nyx.shim.base.ClassFacts;
import nyx.shim.base.Gaps;
import nyx.shim.load.Sources;
import org.objectweb.asm.ClassReader;

/** Finds the frameworks that run as a servlet filter, and so have no mapping to list. */
final class Filters {
    /** The project's classes and packages. */
    private final Set<String> names = new HashSet<>();
    /** The jars of the types that its classes extend or implement. */
    private final Set<String> jars = new HashSet<>();

    private Filters(WebLayout layout) throws IOException {
        for (File folder : layout.classFolders) {
            for (File file : Sources.below(folder, ".class")) {
                ClassReader type = ClassFacts.reader(Files.readAllBytes(file.toPath()));
                String name = type.getClassName().replace('/', '.');
                names.add(name);
                names.add(name.replaceAll("\\.[^.]*$", ""));
                List<String> above = new ArrayList<>(List.of(type.getInterfaces()));
                above.add(type.getSuperName());
                above.stream().filter(each -> each != null && !each.endsWith("Filter"))
                        .forEach(each -> jars.add(jarOf(each)));
            }
        }
    }

    /** A library's filter calls the project's code if that builds on its jar, or its settings name some. */
    static void addGaps(Object context, WebLayout layout) throws IOException, ReflectiveOperationException {
        Filters project = null;
        for (Object filter : (Object[]) call(context, "findFilterDefs")) {
            String type = (String) call(filter, "getFilterClass");
            String jar = type == null || type.matches("org\\.apache\\.(catalina|tomcat)\\..*")
                    ? "" : jarOf(type);
            if (jar.isEmpty()) {
                continue;
            }
            project = project == null ? new Filters(layout) : project;
            Map<?, ?> settings = (Map<?, ?>) call(filter, "getParameterMap");
            if (project.jars.contains(jar) || settings.values().stream().anyMatch(project.names::contains)) {
                Gaps.add("route", type, "the filter " + type + " is a framework's, and the routes behind it"
                        + " cannot be listed", "Name the methods behind them as \"entry\" targets.");
            }
        }
    }

    /** Empty if the class is in none. */
    private static String jarOf(String type) {
        URL url = ClassLoader.getSystemResource(type.replace('.', '/') + ".class");
        return url != null && url.getProtocol().equals("jar") ? url.getPath().replaceAll("!/.*", "") : "";
    }
}
