package nyx.shim;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the source file of a class, so that findings point at lines. */
final class Sources {
    private static final int MOST_DEPTH = 24;
    private static final List<String> UNSEARCHED = List.of("node_modules", "venv", "vendor");
    private static final Map<Class<?>, String> KNOWN = new HashMap<>();

    /** Folders that mirror the packages, and those that hold compiled files whatever their package. */
    static final List<File> ROOTS = new ArrayList<>();
    static final List<File> FOLDERS = new ArrayList<>();

    static File project;
    private static String home;
    private static List<File> all;

    private Sources() { }

    /** The jar or folder of a target that has no source, or null. */
    static String home() {
        return home;
    }

    static void setHome(Class<?> type) {
        home = origin(type);
    }

    /** Every Java file of the project. */
    static synchronized List<File> all() {
        if (all == null) {
            all = new ArrayList<>();
            collect(project, 0);
        }
        return all;
    }

    private static void collect(File folder, int depth) {
        File[] entries = folder.listFiles();
        if (entries == null || depth > MOST_DEPTH) {
            return;
        }
        Arrays.sort(entries);
        for (File each : entries) {
            String name = each.getName();
            if (name.endsWith(".java")) {
                all.add(each);
            } else if (!name.startsWith(".") && !UNSEARCHED.contains(name) && each.isDirectory()
                    && !Files.isSymbolicLink(each.toPath())) {
                collect(each, depth + 1);
            }
        }
    }

    /** The project's file whose path ends in {@code relative}, or null. */
    static File search(String relative) {
        for (File each : all()) {
            if (each.getPath().endsWith("/" + relative)) {
                return each;
            }
        }
        return null;
    }

    /** Whether the class is the target's own code, not a library's. */
    static boolean isOwn(Class<?> type, String fileName) {
        String file = of(type, fileName);
        return file != null && new File(file).isFile();
    }

    /** The absolute path for a frame of {@code type}, or null if the frame is left out. */
    static synchronized String of(Class<?> type, String fileName) {
        if (!KNOWN.containsKey(type)) {
            KNOWN.put(type, Frames.isJdk(type) ? null : locate(type, fileName));
        }
        return KNOWN.get(type);
    }

    private static String locate(Class<?> type, String fileName) {
        String origin = origin(type);
        if (origin == null || type.getName().endsWith(CallTarget.CLASS)) {
            return null;
        }
        String path = type.getName().replace('.', '/');
        int slash = path.lastIndexOf('/') + 1;
        String name = fileName != null ? fileName : path.substring(slash).split("\\$")[0] + ".java";
        String relative = path.substring(0, slash) + name;
        List<File> candidates = new ArrayList<>();
        for (File root : ROOTS) {
            candidates.add(new File(root, relative));
        }
        for (File folder : origin.equals(Compiler.output()) ? FOLDERS : List.<File>of()) {
            candidates.add(new File(folder, name));
        }
        for (File each : candidates) {
            if (each.isFile()) {
                return each.getPath();
            }
        }
        File found = search(relative);
        if (found != null) {
            return found.getPath();
        }
        // The runner would take a library's jar inside the project for the target's own code.
        boolean bundled = origin.startsWith(project + "/") && new File(origin).isFile();
        return bundled && !origin.equals(home) ? null : origin + "/" + relative;
    }

    private static String origin(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        try {
            return source == null || source.getLocation() == null
                    ? null : new File(source.getLocation().toURI()).getPath();
        } catch (URISyntaxException | IllegalArgumentException notAFile) {
            return null;
        }
    }
}
