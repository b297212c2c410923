package nyx.discover;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Which servlets are deployed together: a module as a whole, or a loose file on its own. */
final class Apps {
    /** The value of {@code app} for each servlet and filter. */
    final Map<Owner, String> byOwner = new LinkedHashMap<>();
    /** Each {@code app}, with its module. */
    final Map<String, String> all = new LinkedHashMap<>();
    /** The JSP files of each {@code app} that has any. */
    final Map<String, List<String>> pages = new LinkedHashMap<>();

    Apps(Layout layout, List<Owner> owners) {
        Map<String, Set<Owner>> byModule = new LinkedHashMap<>();
        layout.modules().forEach(module -> byModule.put(module, new LinkedHashSet<>()));
        owners.stream().filter(each -> each.isWeb() && !each.isAbstract)
                .forEach(each -> byModule.get(layout.moduleOf(each.file)).add(each));
        byModule.forEach((module, web) -> addModule(layout, module, web));
    }

    private static String folder(String module) {
        return module.isEmpty() ? "." : module.substring(0, module.length() - 1);
    }

    private void addModule(Layout layout, String module, Set<Owner> web) {
        String root = layout.webRoot(module);
        String descriptor = root == null ? "" : layout.read(root + "WEB-INF/web.xml");
        List<String> found = root == null ? List.of() : pagesIn(layout.project, root);
        // A filter may be what makes a servlet safe, so the two are never parted.
        boolean together = root != null || layout.isBuilt(module) || !web.stream().allMatch(Owner::isServlet);
        if (!found.isEmpty()) {
            pages.put(folder(module), found);
            all.put(folder(module), module);
        }
        for (Owner each : web) {
            boolean mapped = each.annotations.contains("WebServlet")
                    || descriptor.matches("(?s).*[.$>\\s]" + each.simpleName.replace("$", "\\$")
                            + "[\\s<].*");
            String app = !each.isServlet() || together && mapped ? folder(module) : each.file;
            byOwner.put(each, app);
            if (each.isServlet()) {
                all.put(app, module);
            }
        }
        byOwner.values().retainAll(all.keySet());
    }

    private static List<String> pagesIn(Path project, String root) {
        try (Stream<Path> files = Files.walk(project.resolve(root))) {
            return files.map(file -> project.relativize(file).toString())
                    .filter(file -> file.endsWith(".jsp")).sorted().toList();
        } catch (IOException | UncheckedIOException unreadable) {
            return List.of();
        }
    }

    /** The applications in which the container may call {@code member}. */
    Set<String> serving(Member member) {
        Set<String> apps = new LinkedHashSet<>();
        byOwner.forEach((owner, app) -> {
            if (member.isHandler()
                    && (owner == member.owner || owner.above.contains(member.owner.simpleName))) {
                apps.add(app);
            }
        });
        return apps;
    }
}
