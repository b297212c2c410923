package nyx.shim;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import nyx.shim.base.Errors.LoadFailure;
import nyx.shim.base.Json;

/** Loads the code that answers {@code discover}. It uses javac's API, which the boot loader cannot see. */
final class Finder extends ClassLoader {
    private static final String PACKAGE = "nyx.discover.";

    private Finder() {
        super(getSystemClassLoader());
    }

    /** The header of {@code discovered}. */
    static String answer(Map<?, ?> request) throws ReflectiveOperationException, LoadFailure {
        if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
            // Such a runtime loads only classes that are built.
            if (request.containsKey("known")) {
                return Json.object("type", "discovered", "functions", List.of());
            }
            throw new LoadFailure(
                    "this Java runtime has no compiler to read the sources with; install a JDK");
        }
        @SuppressWarnings("unchecked")
        Function<Object, Object> discovery = (Function<Object, Object>)
                new Finder().loadClass(PACKAGE + "Discovery").getConstructor().newInstance();
        return Json.write(discovery.apply(request));
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(PACKAGE)) {
            return super.loadClass(name, resolve);
        } else if (findLoadedClass(name) != null) {
            return findLoadedClass(name);
        }
        try (InputStream in = getSystemResourceAsStream("apart/" + name.replace('.', '/') + ".class")) {
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException error) {
            throw new ClassNotFoundException(name, error);
        }
    }
}
