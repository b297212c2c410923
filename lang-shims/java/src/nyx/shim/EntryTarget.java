package nyx.shim;

import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import nyx.shim.Errors.LoadFailure;

/** An {@code entry}: a method or constructor with its overloads. */
final class EntryTarget implements Target {
    private static final int MOST_VARIANTS = 8;

    private final Map<?, ?> fixed;
    /** Each overload with the names of its parameters. */
    private final Map<Executable, List<String>> overloads = new LinkedHashMap<>();
    private final Set<String> params = new LinkedHashSet<>();
    private final Executable first;
    private Class<?> type;
    private Receiver receiver;
    private int variants = 1;

    /** {@code function} is {@code [Class.]method[(Type, ...)]}. */
    EntryTarget(List<Class<?>> classes, String function, Map<?, ?> fixed) throws Exception {
        this.fixed = fixed;
        List<Executable> found = find(classes, function.replace(" ", ""));
        Class.forName(type.getName(), true, type.getClassLoader());
        first = found.get(0);
        for (Executable each : found) {
            each.setAccessible(true);
            overloads.put(each, ClassFacts.names(each));
            survey(each);
            if (receiver == null && each instanceof Method && !Modifier.isStatic(each.getModifiers())) {
                receiver = receiver(classes);
            }
        }
        for (Object name : fixed.keySet()) {
            if (overloads.values().stream().noneMatch(names -> names.contains(name))) {
                throw new LoadFailure("\"args\" names " + name + ", but the parameters of "
                        + function + " are " + overloads.get(first));
            }
        }
    }

    private Receiver receiver(List<Class<?>> classes) throws LoadFailure {
        try {
            return new Receiver(type, classes);
        } catch (Exception | LinkageError error) {
            throw new LoadFailure("cannot build a " + type.getSimpleName() + ": "
                    + Errors.ofLoad(error) + "; build it yourself with \"module\" and \"call\"");
        }
    }

    private List<Executable> find(List<Class<?>> classes, String function) throws LoadFailure {
        int bracket = function.contains("(") ? function.indexOf('(') : function.length();
        String path = function.substring(0, bracket).replace("::", ".").replace('#', '.');
        int dot = path.lastIndexOf('.');
        String wanted = "." + path.substring(0, Math.max(dot, 0)).replace('$', '.');
        for (Class<?> each : classes) {
            if (dot < 0 || ("." + each.getName().replace('$', '.')).endsWith(wanted)) {
                List<Executable> found =
                        members(each, path.substring(dot + 1), function.substring(bracket));
                if (!found.isEmpty()) {
                    type = each;
                    return found;
                }
            }
        }
        throw new LoadFailure("NoSuchMethodException: " + function + " is not in "
                + (classes.isEmpty() ? "that file" : classes.get(0).getName()));
    }

    /** Only the most visible overloads: the others are usually reached after a check. */
    private static List<Executable> members(Class<?> type, String name, String signature) {
        List<Executable> all = new ArrayList<>();
        if (name.equals(type.getSimpleName())) {
            all.addAll(List.of(type.getDeclaredConstructors()));
        }
        for (Class<?> up = type; up != null && up != Object.class; up = up.getSuperclass()) {
            all.addAll(List.of(up.getDeclaredMethods()));
        }
        all.addAll(List.of(type.getMethods()));
        Map<String, Executable> found = new LinkedHashMap<>();
        int best = 0;
        for (Executable each : all) {
            boolean named = each instanceof Constructor || each.getName().equals(name);
            if (named && !each.isSynthetic()
                    && (signature.isEmpty() || signature(each).equals(signature.replace("...", "[]")))) {
                found.putIfAbsent(Arrays.toString(each.getParameterTypes()), each);
                best = Math.max(best, Values.visibility(each));
            }
        }
        List<Executable> chosen = new ArrayList<>();
        for (Executable each : found.values()) {
            if (Values.visibility(each) == best) {
                chosen.add(each);
            }
        }
        chosen.sort((one, other) -> ClassFacts.line(one) - ClassFacts.line(other));
        return chosen;
    }

    private static String signature(Executable member) {
        StringJoiner types = new StringJoiner(",", "(", ")");
        for (Class<?> each : member.getParameterTypes()) {
            types.add(each.getSimpleName());
        }
        return types.toString();
    }

    /** Notes which parameters can take the input, and how many ways there are to fill the rest. */
    private void survey(Executable member) {
        Parameter[] parameters = member.getParameters();
        int choices = 1;
        int texts = 0;
        int carriers = 0;
        for (int i = 0; i < parameters.length; i++) {
            String name = overloads.get(member).get(i);
            if (!fixed.containsKey(name)) {
                if (isBaseFolder(member, i)) {
                    Recorder.limitation("The folder \"" + name + "\" was taken to be trusted. To give"
                            + " it the input, write a \"call\".");
                } else if (Shapes.carries(parameters[i].getParameterizedType(), 0)) {
                    params.add(name);
                    carriers++;
                }
                texts += parameters[i].getType() == String.class ? 1 : 0;
                choices = Math.min(choices * Shapes.choices(parameters[i].getType()), MOST_VARIANTS);
            }
        }
        int words = texts > 0 && carriers > 1 ? ClassFacts.words(member).size() : 0;
        variants = Math.min(Math.max(variants, choices * (1 + words)), MOST_VARIANTS);
    }

    /** As in {@code read(Path root, String name)}, where choosing the root is the caller's right. */
    private boolean isBaseFolder(Executable member, int at) {
        Class<?>[] types = member.getParameterTypes();
        List<String> names = overloads.get(member);
        boolean otherText = false;
        for (int i = 0; i < types.length; i++) {
            otherText |= types[i] == String.class && !fixed.containsKey(names.get(i));
        }
        return otherText && (types[at] == Path.class || types[at] == File.class)
                && Values.isFolderName(names.get(at));
    }

    @Override
    public Class<?> owner() {
        return first.getDeclaringClass();
    }

    @Override
    public int line() {
        return ClassFacts.line(first);
    }

    @Override
    public Collection<String> params() {
        return params;
    }

    @Override
    public int variants() {
        return variants;
    }

    @Override
    public List<Callable<Callable<Object>>> calls(String param, int variant, byte[] input) {
        List<Callable<Callable<Object>>> calls = new ArrayList<>();
        overloads.forEach((member, names) -> {
            int at = names.indexOf(param);
            if (params.isEmpty()
                    || at >= 0 && Shapes.carries(member.getParameters()[at].getParameterizedType(), 0)) {
                calls.add(() -> prepare(member, at, variant, input));
            }
        });
        return calls;
    }

    private Callable<Object> prepare(Executable member, int at, int variant, byte[] input)
            throws Exception {
        Parameter[] parameters = member.getParameters();
        Object[] args = new Object[parameters.length];
        int left = variant;
        int[] picks = new int[args.length];
        for (int i = 0; i < args.length; i++) {
            int choices = fixed.containsKey(overloads.get(member).get(i))
                    ? 1 : Shapes.choices(parameters[i].getType());
            picks[i] = left % choices;
            left /= choices;
        }
        List<String> words = ClassFacts.words(member);
        String word = left > 0 && left <= words.size() ? words.get(left - 1) : null;
        for (int i = 0; i < args.length; i++) {
            String name = overloads.get(member).get(i);
            args[i] = fixed.containsKey(name)
                    ? Fixed.convert(fixed.get(name), parameters[i].getParameterizedType())
                    : new Values(i == at ? input : null, word, picks[i])
                            .make(parameters[i].getParameterizedType(), name);
        }
        if (member instanceof Method method) {
            Object self = Modifier.isStatic(method.getModifiers()) ? null : receiver.next();
            return () -> method.invoke(self, args);
        }
        return () -> ((Constructor<?>) member).newInstance(args);
    }
}
