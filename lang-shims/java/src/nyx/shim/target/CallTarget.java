package nyx.shim.target;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import nyx.shim.base.Reflect;
import nyx.shim.load.Sources;

/** A {@code module} with its {@code call}, which is compiled as the body of a lambda. */
public final class CallTarget implements Target {
    /** The two overloads let javac decide whether the expression has a value. */
    private static final String TEMPLATE = """
            %s
            import java.io.*;
            import java.nio.file.*;
            import java.util.*;
            import static nyx.Probe.__nyx_probe;
            public class %s {
                interface NyxValue { Object get() throws Throwable; }
                interface NyxAction { void run() throws Throwable; }
                static Object nyxRun(NyxValue body) throws Throwable { return body.get(); }
                static Object nyxRun(NyxAction body) throws Throwable { body.run(); return null; }
                public static Object nyxCall(%s lib, String input) throws Throwable {
                    return nyxRun(() -> %s
                    );
                }
            }
            """;

    private final Class<?> owner;
    private final Method call;
    private final Receiver lib;

    public CallTarget(Class<?> owner, boolean inPackage) throws ReflectiveOperationException {
        this.owner = owner;
        Class.forName(owner.getName(), true, owner.getClassLoader());
        String prefix = owner.getName().substring(0, owner.getName().lastIndexOf('.') + 1);
        call = Reflect.load((inPackage ? prefix : "") + Sources.CALL_CLASS)
                .getMethod("nyxCall", owner, String.class);
        Receiver built;
        try {
            built = new Receiver(owner, List.of(owner));
        } catch (Exception | LinkageError onlyStatic) {
            // Static methods can be called through a null reference.
            built = null;
        }
        lib = built;
    }

    /** The source of the call. It joins the class's package only if that cannot be sealed. */
    public static File write(String className, String call, boolean inPackage) throws IOException {
        String type = className.replace('$', '.');
        int dot = className.lastIndexOf('.');
        String head = "";
        if (dot > 0) {
            String name = className.substring(0, dot);
            head = (inPackage ? "package " + name : "import " + name + ".*") + "; import " + type + ";";
        }
        String body = call.strip();
        body = body.endsWith(";") ? body.substring(0, body.length() - 1) : body;
        File file = new File(Sources.output(), Sources.CALL_CLASS + ".java");
        Files.writeString(file.toPath(), TEMPLATE.formatted(head, Sources.CALL_CLASS, type, body));
        return file;
    }

    @Override
    public Class<?> owner() {
        return owner;
    }

    @Override
    public int line() {
        return 0;
    }

    @Override
    public Collection<String> params() {
        return List.of("input");
    }

    @Override
    public int variants() {
        return 1;
    }

    @Override
    public List<Callable<Callable<Object>>> calls(String param, int variant, byte[] input, Map<?, ?> values) {
        return List.of(() -> {
            Object self = lib == null ? null : lib.next();
            return () -> call.invoke(null, self, new String(input, StandardCharsets.UTF_8));
        });
    }
}
