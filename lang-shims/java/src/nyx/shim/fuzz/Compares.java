package nyx.shim.fuzz;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import nyx.shim.base.Frames;
import nyx.shim.base.Internals;

/** The tests that counted code makes during an input. Only the JDK's own objects are looked into. */
public final class Compares {
    private static final int MOST = 512;
    private static final int MOST_BYTES = 256;
    private static final int MOST_MEMBERS = 64;
    /** Loops compare numbers without end, so these get a part of the room, and each branch a little. */
    private static final int MOST_NUMBERS = 256;
    private static final int MOST_FOR_CONSTANT = 6;
    private static final int MOST_FOR_VARIABLE = 2;
    private static final List<String> PLAIN = List.of("java.util.HashMap", "java.util.LinkedHashMap",
            "java.util.HashSet", "java.util.LinkedHashSet", "java.util.TreeMap", "java.util.TreeSet",
            "java.util.ArrayList", "java.util.Arrays$ArrayList", "java.util.Properties",
            "java.util.ImmutableCollections$", "java.util.concurrent.ConcurrentHashMap");

    /** Not volatile: counted code reads it at each branch, and a late thread loses only hints. */
    public static boolean watching;

    /** The strings in counted code, by hash code, which is all that a switch on strings keeps of them. */
    private static final Map<Integer, String> CONSTANTS = new ConcurrentHashMap<>();
    private static final Set<List<String>> SEEN = new LinkedHashSet<>();
    private static final Map<Integer, Integer> BY_BRANCH = new HashMap<>();
    private static int numbers;
    private static String lastHashed;

    private Compares() { }

    static void addConstant(String text) {
        if (text.length() <= MOST_BYTES) {
            CONSTANTS.putIfAbsent(text.hashCode(), text);
        }
    }

    /** Ends the watch, and gives what was seen, or null if there was no watch. */
    public static List<List<String>> take() {
        if (!watching) {
            return null;
        }
        synchronized (SEEN) {
            watching = false;
            List<List<String>> all = new ArrayList<>(SEEN);
            SEEN.clear();
            BY_BRANCH.clear();
            numbers = 0;
            return all;
        }
    }

    private static String text(Object value) {
        if (value instanceof byte[] bytes) {
            return new String(bytes, 0, Math.min(bytes.length, MOST_BYTES), StandardCharsets.UTF_8);
        } else if (value instanceof char[] chars) {
            return new String(chars, 0, Math.min(chars.length, MOST_BYTES));
        }
        return value instanceof String || value instanceof StringBuilder || value instanceof Character
                ? value.toString() : null;
    }

    /** Its first 256 bytes, or its last. */
    private static String cut(String text, boolean keepEnd) {
        String kept = text;
        int size = Math.min(text.length(), MOST_BYTES);
        do {
            kept = keepEnd ? kept.substring(kept.length() - size) : kept.substring(0, size);
            size -= (kept.getBytes(StandardCharsets.UTF_8).length - MOST_BYTES + 2) / 3;
        } while (size < kept.length());
        return kept;
    }

    private static boolean note(String test, Object have, Object want) {
        String left = text(have);
        String right = text(want);
        synchronized (SEEN) {
            return left != null && right != null && SEEN.size() < MOST
                    && SEEN.add(List.of(test, cut(left, test.equals("suffix")), cut(right, false)));
        }
    }

    private static boolean number(Object have, Object want) {
        synchronized (SEEN) {
            boolean added = numbers < MOST_NUMBERS && note("number", decimal(have), decimal(want));
            numbers += added ? 1 : 0;
            return added;
        }
    }

    private static String decimal(Object number) {
        if (number instanceof Double || number instanceof Float) {
            return Double.isFinite(((Number) number).doubleValue())
                    ? new BigDecimal(number.toString()).stripTrailingZeros().toPlainString() : null;
        }
        return number instanceof Integer || number instanceof Long || number != null
                && (number.getClass() == BigDecimal.class || number.getClass() == BigInteger.class)
                ? number.toString() : null;
    }

    /** Bytecode does not tell a char from an int, so what could be either is given as both. */
    private static boolean numberOrChar(int have, int want) {
        boolean added = number(have, want);
        if (added && have >= ' ' && have <= '~' && (want >= ' ' && want <= '~' || want == '\n')) {
            note("equal", (char) have, (char) want);
        }
        return added;
    }

    static void branch(int have, int want, int edge, boolean constant) {
        synchronized (SEEN) {
            int count = BY_BRANCH.getOrDefault(edge, 0);
            if (count < (constant ? MOST_FOR_CONSTANT : MOST_FOR_VARIABLE) && numberOrChar(have, want)) {
                BY_BRANCH.put(edge, count + 1);
            }
        }
    }

    static void select(int key, int[] keys, int edge) {
        synchronized (SEEN) {
            String text = lastHashed != null && lastHashed.hashCode() == key ? lastHashed : null;
            lastHashed = null;
            int count = BY_BRANCH.getOrDefault(edge, 0);
            BY_BRANCH.put(edge, count + 1);
            for (int i = 0; i < Math.min(keys.length, MOST_MEMBERS); i++) {
                if (text != null) {
                    note("equal", text, CONSTANTS.get(keys[i]));
                } else if (count < MOST_FOR_VARIABLE) {
                    numberOrChar(key, keys[i]);
                }
            }
        }
    }

    /** Called before a string's hash code is taken, as for a switch. */
    public static void hashed(Object text) {
        if (watching) {
            lastHashed = (String) text;
        }
    }

    /** Does what LCMP does. */
    public static int longs(long have, long want) {
        if (watching) {
            number(have, want);
        }
        return have < want ? -1 : have == want ? 0 : 1;
    }

    /** Does what DCMPL or DCMPG does. */
    public static int doubles(double have, double want, int unordered) {
        if (watching) {
            number(have, want);
        }
        return have < want ? -1 : have == want ? 0 : have > want ? 1 : unordered;
    }

    public static void floats(float have, float want) {
        if (watching) {
            number(have, want);
        }
    }

    private static boolean isConstant(Object value) {
        return value instanceof String text && text.equals(CONSTANTS.get(text.hashCode()));
    }

    public static void equal(Object left, Object right) {
        if (watching && left instanceof Number) {
            number(left, right);
        } else if (watching) {
            boolean turned = isConstant(left) && !isConstant(right);
            note("equal", turned ? right : left, turned ? left : right);
        }
    }

    public static void prefix(Object have, Object want) {
        if (watching) {
            note("prefix", have, want);
        }
    }

    public static void suffix(Object have, Object want) {
        if (watching) {
            note("suffix", have, want);
        }
    }

    public static void part(Object have, Object want) {
        if (watching) {
            note("part", have, want);
        }
    }

    public static void part(Object have, int want) {
        if (watching && Character.isValidCodePoint(want)) {
            note("part", have, Character.toString(want));
        }
    }

    /** The separator is a regular expression, though most often one that stands for itself. */
    public static void split(Object have, Object separator) {
        if (watching && separator instanceof String regex) {
            String plain = regex.replaceAll("\\\\s[*?]", "").replaceAll("\\\\s\\+?", " ");
            if (plain.replaceAll("\\\\\\W", "").matches("[^\\\\\\[(.*+?|^$]*")) {
                note("split", have, plain.replaceAll("\\\\(\\W)", "$1"));
            } else {
                note("pattern", have, regex);
            }
        }
    }

    public static void tokens(Object have, Object separators) {
        if (watching && separators instanceof String each) {
            for (char separator : each.toCharArray()) {
                note("split", have, separator);
            }
        }
    }

    public static void pattern(Object have, Object regex) {
        if (watching) {
            note("pattern", have, regex);
        }
    }

    /** For a parser that accepts, among other text, what matches {@code regex}. */
    public static void format(Object have, String regex) {
        if (watching && have instanceof String text && !text.matches(regex)) {
            note("pattern", have, regex);
        }
    }

    public static void matcher(Object regex, Object have) {
        if (watching) {
            note("pattern", have, regex instanceof Pattern compiled ? compiled.pattern() : regex);
        }
    }

    /** For an enum's {@code valueOf}. */
    public static void constantOf(Object type, Object name) {
        if (!watching || type == null) {
            return;
        }
        try {
            for (Field each : ((Class<?>) type).getDeclaredFields()) {
                note("equal", name, each.isEnumConstant() ? each.getName() : null);
            }
        } catch (LinkageError fieldOfMissingClass) {
            return;
        }
    }

    /** Called before {@code key} is looked up in a map or a collection. */
    public static void among(Object container, Object key) {
        if (!watching || !(key instanceof String)) {
            return;
        }
        try {
            boolean present = false;
            int left = MOST_MEMBERS;
            Collection<?> members = members(container);
            for (Object each : members == null ? List.of() : members) {
                if (left-- == 0) {
                    return;
                }
                present |= key.equals(each);
                if (isConstant(key) && !isConstant(each)) {
                    note("equal", each, key);
                } else {
                    note("equal", key, each);
                }
            }
            if (members != null && !present && container instanceof Map) {
                note("key", "", key);
            }
        } catch (ReflectiveOperationException | RuntimeException changedMeanwhile) {
            return;
        }
    }

    /** Null for a container that might call the target's code. */
    private static Collection<?> members(Object container) throws ReflectiveOperationException {
        String type = container == null ? "" : container.getClass().getName();
        if (type.startsWith("java.util.Collections$Unmodifiable")) {
            boolean map = container instanceof Map;
            Class<?> wrapper =
                    Class.forName("java.util.Collections$Unmodifiable" + (map ? "Map" : "Collection"));
            return members(Internals.field(wrapper, map ? "m" : "c").get(container));
        }
        return !Frames.startsWithAny(type, PLAIN) ? null
                : container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
    }

    /** Called before a document is asked for a part, whose absence the result does not show plainly. */
    public static void named(Object document, Object name) {
        if (watching && isConstant(name)) {
            note("key", "", name);
        }
    }

    /** Called after such a look-up, with its result. */
    public static void found(Object key, Object value) {
        found(key, value != null);
    }

    public static void found(Object key, boolean present) {
        if (watching && !present && key instanceof String) {
            note("key", "", key);
        }
    }
}
