package nyx.shim.target;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import nyx.shim.base.Frames;
import nyx.shim.base.Recorder;

/** Input that went to a method of a stand-in. The real one might be a sink, so the call has not passed. */
public final class Swallowed {
    private static final Set<String> LOGGING =
            Set.of("log", "trace", "debug", "info", "warn", "warning", "error", "fatal");
    /** Their stand-ins are observed, or only hold data. */
    private static final List<String> UNDERSTOOD = List.of("javax.servlet.", "jakarta.servlet.");
    /** Methods that have had the input. A later input may have lost its marker. */
    private static final Set<Method> KNOWN = ConcurrentHashMap.newKeySet();

    private static volatile String latest;

    private Swallowed() { }

    static void note(Method method, Object[] args) {
        Class<?> owner = method.getDeclaringClass();
        if (args == null || !Recorder.recording || Frames.isJdk(owner) || LOGGING.contains(method.getName())
                || Frames.startsWithAny(owner.getName(), UNDERSTOOD)) {
            return;
        }
        String name = owner.getSimpleName() + "." + method.getName();
        if (holdsMarker(args) && KNOWN.add(method)) {
            Recorder.limitation(name + "() belongs to a made-up argument; the real one is not observed.");
        }
        latest = KNOWN.contains(method) ? name : latest;
    }

    private static boolean holdsMarker(Object value) {
        if (value instanceof Object[] items) {
            for (Object item : items) {
                if (holdsMarker(item)) {
                    return true;
                }
            }
        }
        return value instanceof String text && Recorder.isMarked(text);
    }

    /** The error of a call that reached no sink, or null. */
    public static String take() {
        String name = latest;
        latest = null;
        return name == null || Recorder.count() > 0
                ? null : "NotObserved: the input went to " + name + "() of a made-up argument";
    }
}
