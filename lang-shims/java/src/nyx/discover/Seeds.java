package nyx.discover;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Valid inputs, from a member's comment, its defaults, and the calls in a test. */
final class Seeds extends TreeScanner<Void, Void> {
    private static final int MOST = 4;
    private static final int LONGEST = 512;
    /** Text in quotes, or code after words that announce an example. */
    private static final Pattern EXAMPLE =
            Pattern.compile("(?<!=)\"((?:[^\"\\\\\\n]|\\\\.)+)\"(?!>)"
                    + "|(?i:e\\.g\\.|example|such as|like|as in)[\\s:,]*"
                    + "(?:\\{@(?:code|literal) ([^\"\\n}]+)}|<code>([^\"<\\n]+)<)");

    private final Map<String, List<Member>> byName;
    private final String text;
    /** The test's variables that start as a literal. */
    private final Map<String, String> variables = new HashMap<>();

    private Seeds(Map<String, List<Member>> byName, String text) {
        this.byName = byName;
        this.text = text;
    }

    static void fromTest(CompilationUnitTree test, String text, Map<String, List<Member>> byName) {
        new Seeds(byName, text).scan(test, null);
    }

    static void declared(Member member, MethodTree tree, String comment) {
        for (Matcher each = EXAMPLE.matcher(comment == null ? "" : comment); each.find();) {
            add(member, each.group(1) != null ? each.group(1).replaceAll("\\\\([\"\\\\])", "$1")
                    : each.group(2) != null ? each.group(2) : each.group(3));
        }
        for (VariableTree parameter : tree.getParameters()) {
            for (AnnotationTree annotation : parameter.getModifiers().getAnnotations()) {
                for (ExpressionTree each : annotation.getArguments()) {
                    String key = each instanceof AssignmentTree pair ? pair.getVariable().toString() : "";
                    if ((annotation.getAnnotationType() + key).matches("(?i).*(default|example).*")) {
                        add(member,
                                literal(each instanceof AssignmentTree pair ? pair.getExpression() : each));
                    }
                }
            }
        }
    }

    /** Text that starts and ends as the member, or a helper in its class, asks. */
    static void fromAffixes(Member member) {
        for (Member each : member.owner.members) {
            if (each == member || each.callers.contains(member)) {
                String suffix = each.suffixes.stream().findFirst().orElse("");
                each.prefixes.forEach(prefix -> add(member, prefix + "name" + suffix));
                each.suffixes.forEach(ending ->
                        add(member, each.prefixes.isEmpty() ? "name" + ending : null));
            }
        }
    }

    /** Null unless the tree is a string. */
    static String literal(Tree tree) {
        return tree instanceof LiteralTree literal && literal.getValue() instanceof String text ? text : null;
    }

    static void add(Member member, String seed) {
        if (seed != null && seed.chars().anyMatch(Character::isLetterOrDigit)
                && seed.length() <= LONGEST && member.seeds.size() < MOST && seed.indexOf(0) < 0) {
            member.seeds.add(seed);
        }
    }

    @Override
    public Void visitVariable(VariableTree variable, Void unused) {
        variables.put(variable.getName().toString(), literal(variable.getInitializer()));
        return super.visitVariable(variable, unused);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        // What such a test passes is meant to be refused.
        if (Calls.nameOf(call).matches("assertThrows.*|assertThatThrownBy")) {
            return null;
        }
        called(Calls.nameOf(call), call.getArguments());
        return super.visitMethodInvocation(call, unused);
    }

    @Override
    public Void visitNewClass(NewClassTree made, Void unused) {
        called(Declarations.simpleName(made.getIdentifier()), made.getArguments());
        return super.visitNewClass(made, unused);
    }

    private void called(String name, List<? extends ExpressionTree> args) {
        for (Member member : byName.getOrDefault(name, List.of())) {
            if (text.contains(member.owner.simpleName)) {
                args.forEach(each -> given(member, each));
            }
        }
    }

    /** Looks into wrappers, as in {@code List.of("a")} and {@code new File("a")}. */
    private void given(Member member, ExpressionTree value) {
        List<? extends ExpressionTree> inner = value instanceof NewClassTree made ? made.getArguments()
                : value instanceof NewArrayTree array ? array.getInitializers()
                : value instanceof MethodInvocationTree call
                        && Calls.nameOf(call).matches("of|asList|get|create") ? call.getArguments() : null;
        if (inner != null) {
            inner.forEach(each -> given(member, each));
        }
        add(member, value instanceof IdentifierTree name ? variables.get(name.toString()) : literal(value));
    }
}
