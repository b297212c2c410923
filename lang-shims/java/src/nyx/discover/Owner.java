package nyx.discover;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A class of the project that has a name. */
final class Owner {
    private static final Set<String> SERVLETS = Set.of("HttpServlet", "GenericServlet", "Servlet");
    private static final Set<String> FILTERS =
            Set.of("Filter", "HttpFilter", "GenericFilter", "ServletContextListener");

    /** Relative to the project. */
    final String file;
    final String simpleName;
    /** With the classes around it, and without the package. */
    final String path;
    final List<Member> members = new ArrayList<>();
    final Member initialisers = new Member(this, "");
    /** Simple names, so that they are known even where a jar is missing. In the end, all above it. */
    final Set<String> above = new LinkedHashSet<>();
    final Set<String> annotations = new LinkedHashSet<>();

    int visibility;
    boolean isAbstract;
    /** Whether it directly extends or implements something of a library's. */
    boolean extendsLibrary;
    /** Whether its file, or that of a class above it, names the servlet API. */
    boolean knowsServlets;

    Owner(String file, String simpleName, Owner outer) {
        this.file = file;
        this.simpleName = simpleName;
        path = outer == null ? simpleName : outer.path + "." + simpleName;
    }

    boolean isServlet() {
        return annotations.contains("WebServlet")
                || knowsServlets && above.stream().anyMatch(SERVLETS::contains);
    }

    boolean isWeb() {
        return isServlet() || knowsServlets && above.stream().anyMatch(FILTERS::contains);
    }

    /** Whether a constructor or a setter can put the input into an object. */
    boolean takesText() {
        return members.stream().anyMatch(each -> each.takesData && each.visibility > Member.PRIVATE
                && (each.isConstructor() || each.isSetter));
    }
}
