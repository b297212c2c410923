package nyx.shim.load;

import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import nyx.shim.base.ContainerCode;
import nyx.shim.base.Frames;

/** Finds the source file of a class, so that findings point at lines. */
public final class Sources {
    /** The class that is written for a {@code call}. It has no source in the project. */
    public static final String CALL_CLASS = "NyxDynCall";

    private static final int MOST_DEPTH = 24;
    private static final List<String> UNSEARCHED = List.of("node_modules", "venv", "vendor");
    private static final Map<Class<?>, String> KNOWN = new HashMap<>();

    /** Folders that mirror the packages, and those that hold compiled files whatever their package. */
    public static final List<File> ROOTS = new ArrayList<>();
    public static final Set<File> FOLDERS = new LinkedHashSet<>();

    public static File project;
    /** The jar that holds a target which was named by its class, or null. */
    public static String targetJar;
    /** The target's module, and those that its build needs. */
    static List<File> modules = List.of();
    private static String output;
    private static String home;
    private static String unpacked;
    private static Map<String, List<File>> byName;
    private static List<File> all;

    private Sources() { }

    /** The folder of compiled classes. It is this worker's own: a target may have changed another. */
    public static String output() {
        if (output == null) {
            File folder = new File(System.getenv("TMPDIR"), "nyx-classes-" + System.nanoTime());
            folder.mkdirs();
            output = folder.getPath();
        }
        return output;
    }

    /** The jar or folder of a target that has no source, or null. */
    public static String home() {
        return home;
    }

    public static void setHome(Class<?> type) {
        home = origin(type);
    }

    /** Notes that {@code folder} holds the contents of {@code archive}, which is the target. */
    public static void unpacked(String folder, File archive) {
        unpacked = folder;
        home = archive.getPath();
    }

    /** The name that the user knows a file by. */
    public static String outward(String path) {
        return unpacked != null && path.startsWith(unpacked)
                ? home + path.substring(unpacked.length()) : path;
    }

    /** Every Java file of the project. */
    static synchronized List<File> all() {
        if (all == null) {
            all = below(project, ".java");
        }
        return all;
    }

    public static List<File> below(File folder, String ending) {
        List<File> found = new ArrayList<>();
        collect(found, folder, ending, 0);
        return found;
    }

    /** Whether a file below {@code folder} is neither a test nor a module's descriptor. */
    public static boolean isMain(File folder, File file) {
        return !file.getPath().substring(folder.getPath().length()).contains("/src/test/")
                && !file.getName().equals("module-info.java");
    }

    private static void collect(List<File> found, File folder, String ending, int depth) {
        File[] entries = folder.listFiles();
        if (entries == null || depth > MOST_DEPTH) {
            return;
        }
        Arrays.sort(entries);
        for (File each : entries) {
            String name = each.getName();
            if (name.endsWith(ending)) {
                found.add(each);
            } else if (!name.startsWith(".") && !UNSEARCHED.contains(name) && each.isDirectory()
                    && !Files.isSymbolicLink(each.toPath())) {
                collect(found, each, ending, depth + 1);
            }
        }
    }

    /** The project's file whose path ends in {@code relative}, or null. */
    public static synchronized File search(String relative) {
        if (byName == null) {
            byName = new HashMap<>();
            for (File each : all()) {
                byName.putIfAbsent(each.getName(), new ArrayList<>());
                byName.get(each.getName()).add(each);
            }
        }
        for (File each : byName.getOrDefault(new File(relative).getName(), List.of())) {
            if (each.getPath().endsWith("/" + relative)) {
                return each;
            }
        }
        return null;
    }

    /** For a target's path or class name: its file or folder if that is known, or else the project. */
    public static File placeOf(String named) {
        File file = project.toPath().resolve(named).normalize().toFile();
        if (file.exists()) {
            // An archive brings all that it needs.
            return file.isDirectory() || named.endsWith(".java") ? file : null;
        }
        File source = search(named.replace('.', '/').split("\\$")[0] + ".java");
        return source != null ? source : project;
    }

    /** Whether the class is the target's own code, not a library's. */
    public static boolean isOwn(Class<?> type, String fileName) {
        String file = of(type, fileName);
        return file != null && new File(file).isFile();
    }

    /** The absolute path for a frame of {@code type}, or null if the frame is left out. */
    public static synchronized String of(Class<?> type, String fileName) {
        if (!KNOWN.containsKey(type)) {
            KNOWN.put(type, Frames.isJdk(type) ? null : locate(type, fileName));
        }
        return KNOWN.get(type);
    }

    private static String locate(Class<?> type, String fileName) {
        String origin = origin(type);
        boolean hidden = origin == null || type.getName().endsWith(CALL_CLASS)
                || ContainerCode.holds(type);
        return hidden ? null : locate(origin, type.getName().replace('.', '/'), fileName);
    }

    /** The same for the class with the internal name {@code path}, from the jar or folder {@code origin}. */
    public static String locate(String origin, String path, String fileName) {
        int slash = path.lastIndexOf('/') + 1;
        String name = fileName != null ? fileName : path.substring(slash).split("\\$")[0] + ".java";
        String relative = path.substring(0, slash) + name;
        for (File root : ROOTS) {
            if (new File(root, relative).isFile()) {
                return new File(root, relative).getPath();
            }
        }
        for (File folder : origin.equals(output()) ? FOLDERS : Set.<File>of()) {
            if (new File(folder, name).isFile()) {
                return new File(folder, name).getPath();
            }
        }
        File found = search(relative);
        if (found != null) {
            return found.getPath();
        }
        // The runner would take a library's jar inside the project for the target's own code.
        boolean bundled = outward(origin).startsWith(project + "/") && new File(origin).isFile();
        return bundled && !origin.equals(home) ? null : outward(origin) + "/" + relative;
    }

    /** The jar or folder in which {@code url} names {@code resource}. */
    public static String origin(URL url, String resource) {
        String path = URLDecoder.decode(url.getPath().replace("+", "%2B"), StandardCharsets.UTF_8);
        return url.getProtocol().equals("jar") ? path.substring("file:".length(), path.indexOf("!/"))
                : path.substring(0, path.length() - resource.length() - 1);
    }

    static String origin(Class<?> type) {
        return origin(type.getProtectionDomain());
    }

    public static String origin(ProtectionDomain domain) {
        CodeSource source = domain.getCodeSource();
        try {
            return source == null || source.getLocation() == null
                    ? null : new File(source.getLocation().toURI()).getPath();
        } catch (URISyntaxException | IllegalArgumentException notAFile) {
            return null;
        }
    }
}
