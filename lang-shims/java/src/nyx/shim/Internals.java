package nyx.shim;

import java.io.FileDescriptor;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;

/** The private parts of the JDK that the worker needs. They are opened to the shim alone. */
final class Internals {
    private Internals() { }

    static void open(Instrumentation instrumentation) {
        Set<Module> shim = Set.of(Internals.class.getModule());
        Map<String, Set<Module>> opens =
                Map.of("java.io", shim, "java.util", shim, "jdk.internal.loader", shim);
        instrumentation.redefineModule(
                Object.class.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
    }

    static FileDescriptor descriptor(int number) throws ReflectiveOperationException {
        FileDescriptor descriptor = new FileDescriptor();
        field(FileDescriptor.class, "fd").setInt(descriptor, number);
        return descriptor;
    }

    static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /** Extends the real class path. Instrumentation's own method takes no folders. */
    static void addToClassPath(String entry) throws ReflectiveOperationException {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        Method add = loader.getClass()
                .getDeclaredMethod("appendToClassPathForInstrumentation", String.class);
        add.setAccessible(true);
        add.invoke(loader, entry);
    }
}
