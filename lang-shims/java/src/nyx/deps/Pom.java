package nyx.deps;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.w3c.dom.Element;

/**
 * A POM as Maven sees it: with its parents, properties, imports and the profiles that are on by
 * themselves.
 */
final class Pom extends Build {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}]+)}");
    private static final int DEEPEST = 16;
    private static final Map<File, Element> DOCUMENTS = new HashMap<>();
    private static final Map<File, Pom> KNOWN = new HashMap<>();
    /** The project's own POMs, by {@code group:artifact}. */
    private static final Map<String, File> MODULES = new HashMap<>();

    /** Where the artifact has moved to, or null. */
    Dependency moved;

    private boolean hasJar;
    /** The project and its active profiles, then those of each parent. */
    private final List<Element> parts = new ArrayList<>();
    private final Map<String, String> properties = new HashMap<>();

    private Pom(File file) throws IOException {
        KNOWN.put(file, this);
        Element top = document(file);
        for (String name : List.of("groupId", "artifactId", "version")) {
            properties.put("project." + name, inherited(top, name));
            properties.put("project.parent." + name, Xml.text(top, "parent/" + name));
        }
        hasJar = !Xml.text(top, "packaging").equals("pom");
        properties.put("project.basedir", file.getParent());
        Set<File> seen = new HashSet<>();
        for (File each = file; each != null && seen.add(each); each = parentOf(each)) {
            addParts(document(each));
        }
        readDependencies();
        encoding = filled("${project.build.sourceEncoding}");
        for (Element plugin : all("build/plugins/plugin", "build/pluginManagement/plugins/plugin")) {
            if (Xml.text(plugin, "artifactId").equals("maven-compiler-plugin")
                    && !Xml.text(plugin, "configuration/encoding").isEmpty()) {
                encoding = filled(Xml.text(plugin, "configuration/encoding"));
                break;
            }
        }
        for (Element each : Xml.all(top, "distributionManagement/relocation")) {
            moved = dependency(each);
        }
    }

    static Pom of(File file) throws IOException {
        return KNOWN.containsKey(file) ? KNOWN.get(file) : new Pom(file);
    }

    /** Null if it is not at hand, or is one of the few old ones that are not XML. */
    static Pom find(Dependency of, String version) {
        File file = MODULES.getOrDefault(of.name(), Cache.file(of, version, ".pom"));
        try {
            return file == null ? null : of(file);
        } catch (IOException unreadable) {
            return null;
        }
    }

    /** Whether it only stands for other artifacts. */
    static boolean hasNoJar(Dependency of, String version) {
        Pom pom = find(of, version);
        return pom != null && (pom.moved != null || !pom.hasJar);
    }

    /** The folder of the project's module with this name, or null. */
    static File module(Dependency of) {
        return MODULES.containsKey(of.name()) ? MODULES.get(of.name()).getParentFile() : null;
    }

    /** Notes a POM of the project, and the modules that it lists. */
    static void addModules(File file) throws IOException {
        if (!file.isFile() || MODULES.containsValue(file)) {
            return;
        }
        Element top = document(file);
        if (MODULES.putIfAbsent(inherited(top, "groupId") + ":" + Xml.text(top, "artifactId"),
                file) == null) {
            List<Element> listed = new ArrayList<>(Xml.all(top, "modules/module"));
            listed.addAll(Xml.all(top, "profiles/profile/modules/module"));
            for (Element each : listed) {
                addModules(beside(file, each.getTextContent().strip()));
            }
        }
    }

    private static File beside(File file, String path) {
        File named = file.toPath().resolveSibling(path).normalize().toFile();
        return named.isDirectory() ? new File(named, "pom.xml") : named;
    }

    private static Element document(File file) throws IOException {
        if (!DOCUMENTS.containsKey(file)) {
            DOCUMENTS.put(file, Xml.read(file));
        }
        return DOCUMENTS.get(file);
    }

    private static String inherited(Element top, String name) {
        return Xml.text(top, Xml.all(top, name).isEmpty() ? "parent/" + name : name);
    }

    private File parentOf(File file) throws IOException {
        for (Element each : Xml.all(document(file), "parent")) {
            Dependency parent = dependency(each);
            File near = beside(file, Xml.all(each, "relativePath").isEmpty()
                    ? ".." : Xml.text(each, "relativePath"));
            if (near.isFile() && Xml.text(document(near), "artifactId").equals(parent.artifact)) {
                return near;
            }
            return MODULES.getOrDefault(parent.name(), Cache.file(parent, parent.version, ".pom"));
        }
        return null;
    }

    private void addParts(Element top) {
        List<Element> own = new ArrayList<>();
        List<Element> defaults = new ArrayList<>();
        for (Element profile : Xml.all(top, "profiles/profile")) {
            String jdk = Xml.text(profile, "activation/jdk");
            String running = System.getProperty("java.version");
            boolean ranged = jdk.matches("[\\[(].*[\\])]");
            if (!jdk.isEmpty() && (ranged ? Cache.allows(jdk, running) : running.startsWith(jdk))) {
                own.add(profile);
            } else if (Xml.text(profile, "activation/activeByDefault").equals("true")) {
                defaults.add(profile);
            }
        }
        own.addAll(own.isEmpty() ? defaults : List.of());
        own.add(top);
        for (Element part : own) {
            for (Element each : Xml.all(part, "properties/*")) {
                properties.putIfAbsent(each.getTagName(), each.getTextContent().strip());
            }
        }
        parts.addAll(own);
    }

    private List<Element> all(String... paths) {
        List<Element> found = new ArrayList<>();
        for (Element part : parts) {
            for (String path : paths) {
                found.addAll(Xml.all(part, path));
            }
        }
        return found;
    }

    private void readDependencies() {
        List<Dependency> imports = new ArrayList<>();
        for (Element each : all("dependencyManagement/dependencies/dependency")) {
            Dependency rule = dependency(each);
            if (rule.scope.equals("import")) {
                imports.add(rule);
            } else {
                managed.putIfAbsent(rule.key(), rule);
            }
        }
        for (Dependency each : imports) {
            manage(this, each);
        }
        for (Element each : all("dependencies/dependency")) {
            Dependency wanted = dependency(each);
            Dependency rule = managed.getOrDefault(wanted.key(), wanted);
            wanted.version = wanted.version.isEmpty() ? rule.version : wanted.version;
            wanted.scope = wanted.scope.isEmpty() ? rule.scope : wanted.scope;
            wanted.exclusions = wanted.exclusions.isEmpty() ? rule.exclusions : wanted.exclusions;
            dependencies.add(wanted);
        }
    }

    /** Gives {@code build} the versions that a bill of materials sets. */
    static void manage(Build build, Dependency bill) {
        Pom imported = find(bill, bill.version);
        for (Dependency rule : imported == null
                ? List.<Dependency>of() : List.copyOf(imported.managed.values())) {
            build.managed.putIfAbsent(rule.key(), rule);
        }
    }

    private Dependency dependency(Element from) {
        Dependency read = new Dependency();
        read.group = filled(Xml.text(from, "groupId"));
        read.artifact = filled(Xml.text(from, "artifactId"));
        read.version = filled(Xml.text(from, "version"));
        read.classifier = filled(Xml.text(from, "classifier"));
        read.type = filled(Xml.text(from, "type"));
        read.scope = filled(Xml.text(from, "scope"));
        read.optional = filled(Xml.text(from, "optional")).equals("true");
        read.path = read.scope.equals("system") ? new File(filled(Xml.text(from, "systemPath"))) : null;
        read.exclusions = new ArrayList<>();
        for (Element each : Xml.all(from, "exclusions/exclusion")) {
            read.exclusions.add(filled(Xml.text(each, "groupId") + ":" + Xml.text(each, "artifactId")));
        }
        return read;
    }

    /** A reference to a property that is not set stays as it is. */
    private String filled(String given) {
        String text = given;
        for (int depth = 0; depth < DEEPEST && text.contains("${"); depth++) {
            StringBuilder out = new StringBuilder();
            Matcher each = REFERENCE.matcher(text);
            while (each.find()) {
                String name = each.group(1);
                String old = "project." + (name.startsWith("pom.") ? name.substring("pom.".length()) : name);
                each.appendReplacement(out, Matcher.quoteReplacement(
                        properties.getOrDefault(name, properties.getOrDefault(old, each.group()))));
            }
            text = each.appendTail(out).toString();
        }
        return text;
    }
}
