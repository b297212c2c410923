package nyx.shim;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import nyx.shim.Errors.LoadFailure;

/** The target's class path. It becomes the JVM's own, as it would be under {@code java -cp}. */
final class ClassPath {
    /** Where projects keep their jars, for a target that names none. */
    private static final List<String> USUAL = List.of("lib/*", "libs/*", "target/dependency/*");

    static String shimJar;

    private final List<String> entries = new ArrayList<>();

    ClassPath(List<?> given) {
        for (Object each : given) {
            add(new File((String) each));
        }
        for (String each : given.isEmpty() ? USUAL : List.<String>of()) {
            add(new File(Sources.project, each));
        }
    }

    void add(File entry) {
        if (!entry.getName().equals("*")) {
            entries.add(entry.getPath());
            return;
        }
        File[] files = entry.getParentFile().listFiles();
        if (files != null) {
            Arrays.sort(files);
            for (File file : files) {
                if (file.getName().endsWith(".jar") || file.getName().endsWith(".JAR")) {
                    entries.add(file.getPath());
                }
            }
        }
    }

    List<String> entries() {
        return entries;
    }

    static LoadFailure notFound(String className) {
        return new LoadFailure("ClassNotFoundException: " + className
                + " is neither on the \"classpath\" nor among the project's sources");
    }

    boolean holds(String resource) throws IOException {
        return read(resource) != null;
    }

    /** Null if no entry holds it. */
    byte[] read(String resource) throws IOException {
        URL[] urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(entries.get(i)).toURI().toURL();
        }
        try (URLClassLoader finder = new URLClassLoader(urls, null)) {
            InputStream in =
                    finder.findResource(resource) == null ? null : finder.getResourceAsStream(resource);
            return in == null ? null : in.readAllBytes();
        }
    }

    /** Fresh classes come first, and the resources that lie with the sources last. */
    void activate() throws ReflectiveOperationException {
        List<String> all = new ArrayList<>(entries);
        all.add(0, Compiler.output());
        for (File root : Sources.ROOTS) {
            all.add(new File(root.getParentFile(), root.getName().equals("java")
                    ? "resources" : root.getName()).getPath());
        }
        for (String entry : all) {
            Internals.addToClassPath(entry);
        }
        System.setProperty("java.class.path", String.join(":", all));
    }
}
