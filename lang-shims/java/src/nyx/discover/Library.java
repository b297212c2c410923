package nyx.discover;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import nyx.shim.base.ClassFacts;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** The compiled classes on the class path, and which of their methods may reach a sink. */
final class Library {
    private static final int MOST_STEPS = 20_000;
    /** The JDK calls these back on an object that it is handed. */
    private static final List<String> CALLED_BACK = List.of("run", "call", "compute", "visitFile");

    /** Overloads count as one method. */
    private record Call(String type, String method) { }

    private record Stored(File origin, Callable<byte[]> bytes) { }

    private final Map<String, Stored> stored = new TreeMap<>();
    private final Map<String, Compiled> read = new HashMap<>();
    private final Map<String, List<String>> below = new HashMap<>();
    private final Set<File> indexed = new HashSet<>();
    private final Map<Call, String> known = new HashMap<>();

    Library(Collection<File> entries, Collection<String> notes) {
        for (File entry : entries) {
            try {
                add(entry);
            } catch (IOException | RuntimeException error) {
                notes.add(entry.getName() + " is on the class path but could not be read: " + error + ".");
            }
        }
    }

    private void add(File entry) throws IOException {
        if (entry.isDirectory()) {
            try (Stream<Path> files = Files.walk(entry.toPath())) {
                files.forEach(file -> add(entry.toPath().relativize(file).toString(),
                        new Stored(entry, () -> Files.readAllBytes(file))));
            }
            return;
        }
        // It stays open: the worker ends with its answer.
        ZipFile jar = new ZipFile(entry);
        for (ZipEntry each : Collections.list(jar.entries())) {
            add(each.getName(), new Stored(entry, () -> {
                try (InputStream in = jar.getInputStream(each)) {
                    return in.readAllBytes();
                }
            }));
        }
    }

    private void add(String path, Stored source) {
        if (path.endsWith(".class") && !path.contains("-")) {
            stored.putIfAbsent(path.substring(0, path.lastIndexOf('.')).replace('/', '.'), source);
        }
    }

    /** The class of that name, or those in the package or below it. */
    List<String> classesOf(String name) {
        return stored.keySet().stream().filter(each -> each.equals(name) || each.startsWith(name + ".")
                || each.startsWith(name + "$")).toList();
    }

    /** The public methods and constructors that have a body and an object among their parameters. */
    Set<String> exports(String type) {
        return get(type).exports;
    }

    /** Whether nothing on the class path gives the method a body. */
    boolean isOpen(String type, String method) {
        return get(type).open.contains(method) && implementers(type).isEmpty();
    }

    /** The name of a sink that the method may reach, or null. */
    String reach(String type, String method) {
        Call start = new Call(type, method);
        Set<Call> seen = new HashSet<>(Set.of(start));
        Deque<Call> queue = new ArrayDeque<>(seen);
        while (!queue.isEmpty()) {
            Call next = queue.remove();
            String sink = known.containsKey(next) ? known.get(next) : sinkOf(next);
            if (sink != null || seen.size() > MOST_STEPS) {
                known.put(start, sink != null ? sink : "much of " + stored.get(type).origin().getName());
                return known.get(start);
            } else if (!known.containsKey(next) && !Sinks.isLogger(next.type())) {
                callees(next).stream().filter(seen::add).forEach(queue::add);
            }
        }
        seen.forEach(each -> known.put(each, null));
        return null;
    }

    private String sinkOf(Call call) {
        String own = Sinks.of(call.type(), call.method(), "");
        return own != null || Sinks.isLogger(call.type()) ? own : get(call.type()).sinks.get(call.method());
    }

    private List<Call> callees(Call call) {
        Compiled type = get(call.type());
        List<Call> all = new ArrayList<>(type.calls.getOrDefault(call.method(), Set.of()));
        if (type.open.contains(call.method())) {
            implementers(call.type()).forEach(each -> all.add(new Call(each, call.method())));
        }
        if (call.method().equals("<init>")) {
            CALLED_BACK.stream().filter(type.calls::containsKey)
                    .forEach(each -> all.add(new Call(call.type(), each)));
        } else {
            // Another overload may be inherited.
            type.above.forEach(each -> all.add(new Call(each, call.method())));
        }
        return all;
    }

    /** Those in the same jar, and in the others that have been looked through. */
    private Set<String> implementers(String type) {
        File origin = stored.get(type).origin();
        if (indexed.add(origin)) {
            stored.forEach((name, source) -> {
                for (String parent : source.origin().equals(origin) ? parents(name) : List.<String>of()) {
                    below.computeIfAbsent(parent, key -> new ArrayList<>()).add(name);
                }
            });
        }
        Set<String> all = new LinkedHashSet<>();
        Deque<String> queue = new ArrayDeque<>(List.of(type));
        while (!queue.isEmpty()) {
            below.getOrDefault(queue.remove(), List.of()).stream().filter(all::add).forEach(queue::add);
        }
        return all;
    }

    private List<String> parents(String type) {
        ClassReader reader = reader(type);
        return reader == null ? List.of() : dotted(reader.getSuperName(), reader.getInterfaces());
    }

    private static List<String> dotted(String parent, String[] faces) {
        return Stream.concat(Stream.ofNullable(parent), Stream.of(faces))
                .map(each -> each.replace('/', '.')).toList();
    }

    /** Null for a class that is missing or damaged. */
    private ClassReader reader(String type) {
        try {
            return stored.containsKey(type) ? ClassFacts.reader(stored.get(type).bytes().call()) : null;
        } catch (Exception unreadable) {
            return null;
        }
    }

    private Compiled get(String type) {
        return read.computeIfAbsent(type, key -> {
            Compiled facts = new Compiled();
            ClassReader reader = reader(type);
            try {
                if (reader != null) {
                    reader.accept(facts, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
                }
                return facts;
            } catch (RuntimeException unreadable) {
                return new Compiled();
            }
        });
    }

    private static final class Compiled extends ClassVisitor {
        private final Map<String, Set<Call>> calls = new LinkedHashMap<>();
        private final Map<String, String> sinks = new HashMap<>();
        private final Set<String> open = new HashSet<>();
        private final Set<String> exports = new LinkedHashSet<>();
        private List<String> above = List.of();
        private boolean isPublic;

        Compiled() {
            super(Opcodes.ASM9);
        }

        @Override
        public void visit(int version, int access, String name, String generic, String parent,
                String[] faces) {
            above = dotted(parent, faces);
            isPublic = (access & Opcodes.ACC_PUBLIC) != 0;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String generic,
                String[] exceptions) {
            if ((access & Opcodes.ACC_ABSTRACT) != 0) {
                open.add(name);
                return null;
            }
            if (isPublic && (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_PUBLIC
                    && Stream.of(Type.getArgumentTypes(descriptor))
                            .anyMatch(t -> t.getSort() >= Type.ARRAY)) {
                exports.add(name);
            }
            Set<Call> made = calls.computeIfAbsent(name, key -> new LinkedHashSet<>());
            return new MethodVisitor(Opcodes.ASM9) {
                @Override
                public void visitMethodInsn(int opcode, String owner, String method, String type,
                        boolean face) {
                    Type[] parameters = Type.getArgumentTypes(type);
                    Call call = new Call(owner.replace('/', '.'), method);
                    made.add(call);
                    sinks.putIfAbsent(name, Sinks.of(call.type(), method,
                            parameters.length == 0 ? "" : parameters[0].getClassName()));
                }

                @Override
                public void visitInvokeDynamicInsn(String method, String type, Handle maker, Object... args) {
                    for (Object each : args) {
                        if (each instanceof Handle body && body.getTag() > Opcodes.H_PUTSTATIC) {
                            visitMethodInsn(0, body.getOwner(), body.getName(), body.getDesc(), false);
                        }
                    }
                }
            };
        }
    }
}
