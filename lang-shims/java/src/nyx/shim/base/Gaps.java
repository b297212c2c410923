package nyx.shim.base;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What could not be tested, until the runner has been told. */
public final class Gaps {
    public static final String REPORT = "Report it to the authors of nyx-dyn, with the version of Java.";

    private static final Set<String> KNOWN = new HashSet<>();
    private static final List<Map<String, Object>> NEWS = new ArrayList<>();

    private Gaps() { }

    /** {@code place} is alternating names and values, of {@code route}, {@code file} and {@code line}. */
    public static synchronized void add(String kind, String subject, String reason, String remedy,
            Object... place) {
        if (KNOWN.add(kind + subject)) {
            Map<String, Object> gap = new LinkedHashMap<>(
                    Map.of("kind", kind, "subject", subject, "reason", reason, "remedy", remedy));
            for (int i = 0; i < place.length; i += 2) {
                gap.put((String) place[i], place[i + 1]);
            }
            NEWS.add(gap);
        }
    }

    /** The first reason that the runner has not been told of, after a semicolon, for a load that failed. */
    public static synchronized String firstReason() {
        return NEWS.isEmpty() ? "" : "; " + NEWS.get(0).get("reason") + ". " + NEWS.get(0).get("remedy");
    }

    /** Null if there are none. */
    public static synchronized List<Map<String, Object>> take() {
        List<Map<String, Object>> news = NEWS.isEmpty() ? null : new ArrayList<>(NEWS);
        NEWS.clear();
        return news;
    }
}
