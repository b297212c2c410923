package nyx.shim.web;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import nyx.shim.base.Errors.LoadFailure;
import nyx.shim.load.ClassPath;
import nyx.shim.load.Compiled;
import nyx.shim.load.Compiler;
import nyx.shim.load.Sources;

/** Turns the {@code load} of an {@code app} into a class path, compiled classes and a web root. */
public final class WebLayout {
    private static final List<String> WEB_ROOTS =
            List.of("src/main/webapp", "WebContent", "webapp", "web", "WebRoot");
    private static final List<String> BUILT = List.of("target/classes", "build/classes/java/main");

    /** The folder that is served. */
    public File root;
    /** Whether its web.xml and its pages belong to the application. */
    boolean whole = true;
    /** Folders of the application's own classes, in which annotations count. */
    final List<File> classFolders = new ArrayList<>();
    /** The one source file and the one class whose servlets are wanted, or null. */
    File source;
    String className;
    final List<File> pages = new ArrayList<>();

    final ClassPath classPath;

    public WebLayout(Map<?, ?> request) throws IOException, LoadFailure, ReflectiveOperationException {
        Sources.project = new File((String) request.get("project"));
        String named = (String) request.get("file");
        classPath = new ClassPath((List<?>) request.get("classpath"), Sources.placeOf(named));
        className = (String) request.get("function");
        classFolders.add(new File(Sources.output()));
        File file = new File(named);
        if (!file.isAbsolute()) {
            byName(named);
        } else if (!file.exists()) {
            throw new LoadFailure("FileNotFoundException: " + named);
        } else if (named.endsWith(".java")) {
            bySource(file);
        } else {
            byFolder(file.isDirectory() ? file : unpack(file));
        }
        Container.dropRivals(classPath);
        classPath.activate();
    }

    static File scratch(String name) throws IOException {
        return Files.createDirectories(Path.of(Sources.output() + "-" + name)).toFile();
    }

    private void byName(String name) throws IOException, LoadFailure {
        className = name;
        String path = name.replace('.', '/') + ".class";
        byte[] bytes = classPath.read(path);
        if (bytes == null) {
            File found = Sources.search(name.replace('.', '/').split("\\$")[0] + ".java");
            if (found == null) {
                throw ClassPath.notFound(name);
            }
            bySource(found);
            return;
        }
        // A folder of its own keeps the annotations of its neighbours out.
        File alone = scratch("named");
        Files.createDirectories(new File(alone, path).getParentFile().toPath());
        Files.write(new File(alone, path).toPath(), bytes);
        classFolders.add(alone);
        root = scratch("root");
        whole = false;
        Container.addTo(classPath, api(List.of(new File(alone, path))), false);
    }

    private void bySource(File file) throws IOException, LoadFailure {
        source = file;
        Compiler.addRootOf(file);
        File top = moduleOf(Sources.ROOTS.get(0));
        root = webRoot(top);
        File descriptor = new File(root, "WEB-INF/web.xml");
        String name = file.getName().replace(".java", "");
        if (descriptor.isFile() && Compiler.read(descriptor).matches("(?s).*[.>\\s]" + name + "[\\s<$].*")) {
            byFolder(top);
            return;
        }
        whole = false;
        List<File> clues = new ArrayList<>(List.of(file));
        clues.addAll(List.of(file.getParentFile().listFiles((folder, each) -> each.endsWith(".java"))));
        pages.addAll(Sources.below(root, ".jsp"));
        Container.addTo(classPath, api(clues), !pages.isEmpty());
        if (!Compiled.unpack()) {
            Compiler.compile(List.of(file), classPath);
        }
    }

    private void byFolder(File given) throws IOException, LoadFailure {
        File top = moduleOf(given);
        File folder = given.equals(new File(top, WEB_ROOTS.get(0))) ? top : given;
        root = webRoot(top);
        pages.addAll(Sources.below(root, ".jsp"));
        classPath.add(new File(root, "WEB-INF/lib/*"));
        List<File> sources = new ArrayList<>();
        for (File each : Sources.below(folder, ".java")) {
            if (Sources.isMain(folder, each)) {
                if (!Sources.FOLDERS.contains(each.getParentFile())) {
                    Compiler.addRootOf(each);
                }
                sources.add(each);
            }
        }
        addClassFolders(folder, sources.isEmpty());
        List<File> clues = new ArrayList<>(sources);
        for (File each : classFolders) {
            clues.addAll(Sources.below(each, ".class"));
        }
        clues.add(new File(root, "WEB-INF/web.xml"));
        Container.addTo(classPath, api(clues), !pages.isEmpty());
        if (!Compiled.unpack()) {
            sources.removeIf(this::isBuilt);
            if (!sources.isEmpty()) {
                Compiler.compileMost(sources, classPath);
            }
        }
    }

    private void addClassFolders(File folder, boolean noSources) {
        List<File> found = new ArrayList<>(List.of(new File(root, "WEB-INF/classes")));
        for (String each : classPath.entries()) {
            if (Path.of(each).startsWith(folder.toPath())) {
                found.add(new File(each));
            }
        }
        for (String each : noSources ? BUILT : List.<String>of()) {
            found.add(new File(folder, each));
        }
        found.removeIf(each -> !each.isDirectory());
        for (File each : found.isEmpty() && noSources ? List.of(folder) : found) {
            if (!classFolders.contains(each)) {
                classFolders.add(each);
                classPath.add(each);
            }
        }
    }

    /** Whether the project's own build has compiled the file since it was changed. */
    private boolean isBuilt(File file) {
        for (File top : Sources.ROOTS) {
            if (file.toPath().startsWith(top.toPath()) && classPath.hasCurrent(
                    file.getPath().substring(top.getPath().length()).replace(".java", ".class"), file)) {
                return true;
            }
        }
        return false;
    }

    /** The folder that holds src/main, for one that is inside that. */
    private static File moduleOf(File folder) {
        int at = (folder + "/").lastIndexOf("/src/main/");
        return at <= 0 || at < Sources.project.getPath().length()
                ? folder : new File(folder.getPath().substring(0, at));
    }

    private static File webRoot(File top) {
        for (String name : new File(top, "WEB-INF").isDirectory() ? List.<String>of() : WEB_ROOTS) {
            File folder = new File(top, name);
            if (name.contains("/") ? folder.isDirectory() : new File(folder, "WEB-INF").isDirectory()) {
                return folder;
            }
        }
        return top;
    }

    /** The edition of the servlet API that the first telling file names, or else the class path has. */
    private String api(List<File> clues) throws IOException {
        for (File each : clues) {
            String text = each.isFile() ? new String(Files.readAllBytes(each.toPath()),
                    StandardCharsets.ISO_8859_1).replace('/', '.') : "";
            if (text.contains("jakarta.servlet.") || text.contains("jakarta.ee.xml")) {
                return "jakarta";
            } else if (text.contains("javax.servlet.") || text.contains("ns.javaee")) {
                return "javax";
            }
        }
        return classPath.holds("javax/servlet/Servlet.class") ? "javax" : "jakarta";
    }

    private static File unpack(File war) throws IOException {
        Path folder = scratch("war").toPath();
        try (ZipFile zip = new ZipFile(war)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path to = folder.resolve(entry.getName()).normalize();
                if (!entry.isDirectory() && to.startsWith(folder) && !entry.getName().endsWith(".java")) {
                    Files.createDirectories(to.getParent());
                    try (InputStream in = zip.getInputStream(entry)) {
                        Files.copy(in, to);
                    }
                }
            }
        }
        Sources.unpacked(folder.toString(), war);
        return folder.toFile();
    }
}
