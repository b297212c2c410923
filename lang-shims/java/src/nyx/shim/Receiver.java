package nyx.shim;

import java.lang.reflect.Modifier;
import java.util.List;

/** The object that a method is called on: a new one for each input, where that is cheap. */
final class Receiver {
    private static final long SLOW_MS = 100;

    private final Class<?> type;
    private Object last;
    private boolean keep;

    /** An abstract {@code wanted} is built as the first of {@code nearby} that extends it. */
    Receiver(Class<?> wanted, List<Class<?>> nearby) throws Exception {
        Class<?> chosen = wanted;
        for (Class<?> each : nearby) {
            if (Modifier.isAbstract(chosen.getModifiers()) && wanted.isAssignableFrom(each)
                    && !Modifier.isAbstract(each.getModifiers())) {
                chosen = each;
            }
        }
        type = chosen;
        last = new Values().instance(type);
    }

    Object next() {
        if (!keep) {
            long start = Pending.now();
            try {
                last = new Values().instance(type);
                keep = Pending.now() - start > SLOW_MS;
            } catch (Exception | LinkageError worksOnlyOnce) {
                keep = true;
            }
        }
        return last;
    }
}
