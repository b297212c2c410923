package nyx.discover;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import javax.lang.model.element.Element;
import javax.lang.model.element.ModuleElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** One run of javac over some sources: their trees, and as many of their names as can be resolved. */
final class Javac {
    /** By file, relative to the project. */
    final Map<String, CompilationUnitTree> units = new LinkedHashMap<>();
    /** The first error of each file that does not parse, and of each other that does not compile. */
    final Map<String, String> unparsed = new LinkedHashMap<>();
    final Map<String, String> uncompiled = new LinkedHashMap<>();
    final Trees trees;

    private final JavacTask task;
    private boolean parsed;

    Javac(Layout layout, List<String> files, List<File> classpath) throws IOException {
        List<String> path = new ArrayList<>(classpath.stream().map(File::getPath).toList());
        // The shim's own jar, for code that places probes.
        path.add(System.getProperty("java.class.path"));
        List<String> options = List.of("-proc:none", "-nowarn", "-Xlint:none", "-Xmaxerrs", "1000000",
                "-XDshould-stop.ifError=ATTR", "-XDshould-stop.ifNoError=ATTR", "-sourcepath", "",
                "-cp", String.join(":", path));
        List<JavaFileObject> sources = new ArrayList<>();
        files.forEach(file -> sources.add(new Source(layout, file)));
        task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(Writer.nullWriter(), null, this::complain, options, null, sources);
        trees = Trees.instance(task);
        for (CompilationUnitTree unit : task.parse()) {
            units.put(unit.getSourceFile().getName(), unit);
        }
        units.keySet().removeAll(unparsed.keySet());
        parsed = true;
    }

    private void complain(Diagnostic<? extends JavaFileObject> said) {
        if (said.getKind() == Diagnostic.Kind.ERROR && said.getSource() != null) {
            String file = said.getSource().getName();
            String message = said.getMessage(Locale.ROOT).lines().findFirst().orElse("");
            (parsed ? uncompiled : unparsed)
                    .putIfAbsent(file, file + ":" + said.getLineNumber() + ": " + message);
        }
    }

    /** False if it was cut short, which leaves the names in some classes unresolved. */
    boolean resolve(BooleanSupplier stop) {
        task.addTaskListener(new TaskListener() {
            @Override
            public void started(TaskEvent event) {
                if (event.getKind() == TaskEvent.Kind.ANALYZE && stop.getAsBoolean()) {
                    throw new CancellationException();
                }
            }
        });
        try {
            task.analyze();
            return true;
        } catch (IOException | RuntimeException | StackOverflowError | AssertionError cutShort) {
            return false;
        }
    }

    /** What the tree declares or names, or null. */
    Element element(TreePath path) {
        try {
            Element element = trees.getElement(path);
            return element == null || element.asType() == null || element.asType().getKind() == TypeKind.ERROR
                    ? null : element;
        } catch (RuntimeException | AssertionError unresolved) {
            return null;
        }
    }

    /** The type of an expression, or null. */
    TypeMirror type(TreePath path) {
        try {
            return trees.getTypeMirror(path);
        } catch (RuntimeException | AssertionError unresolved) {
            return null;
        }
    }

    /** Where a tree starts or ends. 0 for one with no text, such as a constructor that javac supplied. */
    long line(TreePath path, boolean last) {
        CompilationUnitTree unit = path.getCompilationUnit();
        long start = trees.getSourcePositions().getStartPosition(unit, path.getLeaf());
        long end = trees.getSourcePositions().getEndPosition(unit, path.getLeaf());
        return end < 0 ? 0 : unit.getLineMap().getLineNumber(last ? end : start);
    }

    static boolean isJdk(Element element) {
        Element top = element;
        while (top.getEnclosingElement() != null) {
            top = top.getEnclosingElement();
        }
        return top instanceof ModuleElement module && !module.isUnnamed();
    }

    /** The binary name of the class that declares {@code member}. */
    static String ownerOf(Element member) {
        return member.getEnclosingElement() instanceof TypeElement type ? binaryName(type) : "";
    }

    private static String binaryName(TypeElement type) {
        return type.getEnclosingElement() instanceof TypeElement outer
                ? binaryName(outer) + "$" + type.getSimpleName() : type.getQualifiedName().toString();
    }

    /** Read as the worker reads it, so that a stray byte in a comment is no error. */
    private static final class Source extends SimpleJavaFileObject {
        private final Layout layout;
        private final String file;

        Source(Layout layout, String file) {
            super(uri(layout, file), Kind.SOURCE);
            this.layout = layout;
            this.file = file;
        }

        private static URI uri(Layout layout, String file) {
            return layout.project.resolve(file).toUri();
        }

        @Override
        public String getName() {
            return file;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
            return layout.read(file);
        }
    }
}
