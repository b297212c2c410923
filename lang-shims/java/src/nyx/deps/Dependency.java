package nyx.deps;

import java.io.File;
import java.util.List;

/** One line of a build file. What it does not say is empty. */
final class Dependency {
    String group = "";
    String artifact = "";
    String version = "";
    String classifier = "";
    String type = "";
    /** In Maven's words. */
    String scope = "";
    boolean optional;
    /** As {@code group:artifact}, either of which may be a star. */
    List<String> exclusions = List.of();
    /** A jar or a module's folder, for one that comes from no repository. */
    File path;

    String name() {
        return group + ":" + artifact;
    }

    /** What two versions of one dependency share. */
    String key() {
        return name() + ":" + classifier + (type.equals("test-jar") ? ":tests" : "");
    }

    Scope scope() {
        return scope.equals("test") ? Scope.TEST
                : scope.equals("provided") || scope.equals("system") ? Scope.PROVIDED : Scope.MAIN;
    }

    boolean isAmong(List<String> patterns) {
        return patterns.contains(name()) || patterns.contains(group + ":*")
                || patterns.contains("*:" + artifact) || patterns.contains("*:*");
    }
}
