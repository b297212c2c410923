package nyx.shim.target;

import java.io.File;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import nyx.shim.base.ClassFacts;
import nyx.shim.base.Frames;
import nyx.shim.base.Pending;

/** The object that a method is called on: a new one for each input, where that is cheap. */
final class Receiver {
    private static final long SLOW_MS = 100;

    private final Class<?> type;
    /** The constructor, factory or setter that has each parameter which can take the input. */
    private final Map<String, Executable> inlets = new LinkedHashMap<>();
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

    /** For a method that takes no input itself: the parameters by which its object can. */
    List<String> inlets() {
        List<Executable> ways = new ArrayList<>(Values.makers(type, true));
        // A less visible way in is usually reached after a check.
        int best = ways.isEmpty() ? 0 : Values.visibility(ways.get(0));
        ways.removeIf(each -> Values.visibility(each) < best || best == 0);
        List<Method> setters = new ArrayList<>(List.of(type.getMethods()));
        setters.removeIf(each -> Modifier.isStatic(each.getModifiers()) || each.getParameterCount() != 1
                || Frames.isJdk(each.getDeclaringClass())
                || each.getReturnType() != type && !each.getName().matches("(set|add)([A-Z].*)?"));
        setters.sort(Comparator.comparing(Method::toString));
        ways.addAll(setters);
        for (Executable way : ways) {
            Parameter[] parameters = way.getParameters();
            for (int i = 0; i < parameters.length; i++) {
                String name = name(way, i);
                // Where an object keeps its files is a setting.
                Class<?> kind = parameters[i].getType();
                boolean setting = Values.isFolderName(name) || kind == Path.class || kind == File.class;
                if (!setting && Shapes.carries(parameters[i].getParameterizedType(), 0)) {
                    inlets.putIfAbsent(name, way);
                }
            }
        }
        return new ArrayList<>(inlets.keySet());
    }

    private static boolean isSetter(Executable way) {
        return way instanceof Method && !Modifier.isStatic(way.getModifiers());
    }

    /** Many setters call their parameter {@code value}, so they go by their own names. */
    private static String name(Executable way, int at) {
        if (!isSetter(way)) {
            return ClassFacts.names(way).get(at);
        }
        String name = way.getName().replaceFirst("^(set|with)(?=[A-Z])", "");
        return Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }

    /** A new object whose {@code inlet} was built by {@code holding}, and all else by {@code harmless}. */
    Object with(String inlet, Values holding, Values harmless) throws Exception {
        Executable way = inlets.get(inlet);
        Parameter[] parameters = way.getParameters();
        Object[] args = new Object[parameters.length];
        for (int i = 0; i < args.length; i++) {
            String name = name(way, i);
            args[i] = (name.equals(inlet) ? holding : harmless)
                    .make(parameters[i].getParameterizedType(), name);
        }
        if (!isSetter(way)) {
            return harmless.fill(Values.invoke(way, args));
        }
        Object object = harmless.instance(type);
        way.setAccessible(true);
        Object result = ((Method) way).invoke(object, args);
        return type.isInstance(result) ? result : object;
    }
}
