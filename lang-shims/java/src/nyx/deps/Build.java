package nyx.deps;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a module's build file declares, for either tool. */
abstract class Build {
    final List<Dependency> dependencies = new ArrayList<>();
    /** By {@link Dependency#key}, the versions and scopes that it sets wherever they occur. */
    final Map<String, Dependency> managed = new HashMap<>();
    /** Of its sources, or empty. */
    String encoding = "";
}
