package nyx.deps;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gradle's catalog of versions, {@code libs.versions.toml}. */
final class Catalog {
    private static final Pattern LINE =
            Pattern.compile("(?m)^[ \\t]*(?:\\[(\\w+)]|\"?([\\w.-]+)\"?\\s*=\\s*(\\[[^\\]]*]|.*))");
    private static final String QUOTED = "['\"]([^'\"]*)['\"]";

    /** By table and name, as in {@code bundles.web.all}. */
    private final Map<String, String> entries = new HashMap<>();

    Catalog(String text) {
        String table = "";
        for (Matcher each = LINE.matcher(text); each.find();) {
            if (each.group(1) != null) {
                table = each.group(1);
            } else {
                entries.put(table + "." + dotted(each.group(2)), each.group(3));
            }
        }
    }

    /** As {@code group:artifact:version}, for what follows {@code libs.} in a script. */
    List<String> coordinates(String name) {
        List<String> all = new ArrayList<>();
        for (Matcher each = Pattern.compile(QUOTED).matcher(entries.getOrDefault(name, "")); each.find();) {
            all.addAll(library(dotted(each.group(1))));
        }
        all.addAll(library(name.replaceFirst("\\.get$", "")));
        return all;
    }

    private List<String> library(String name) {
        String entry = entries.getOrDefault("libraries." + name, "");
        if (!entry.startsWith("{")) {
            return entry.isEmpty() ? List.of() : List.of(first("", entry));
        }
        String module = entry.matches(".*\\bmodule\\s*=.*") ? first("module", entry)
                : first("group", entry) + ":" + first("name", entry);
        String shared = entries.get("versions." + dotted(first("ref", entry)));
        return List.of(module + ":" + (shared == null ? first("version", entry) : first("", shared)));
    }

    /** The first text, or that of a key; empty if there is none. */
    private static String first(String key, String entry) {
        String before = key.isEmpty() ? "" : "\\b" + key + "\\s*=\\s*";
        Matcher found = Pattern.compile(before + QUOTED).matcher(entry);
        return found.find() ? found.group(1) : "";
    }

    private static String dotted(String name) {
        return name.replace('-', '.').replace('_', '.');
    }
}
