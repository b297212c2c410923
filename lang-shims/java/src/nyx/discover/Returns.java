package nyx.discover;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;

/** Tells a method that builds a statement, a page or a command for its caller, by the text it returns. */
final class Returns extends TreePathScanner<Void, Void> {
    private static final Pattern SQL = Pattern.compile("(?s)\\s*\\(?((?i:select\\s.*\\bfrom\\s.*(\\bwhere\\b"
            + "|\\border by\\b)|select\\s+\\*\\s+from\\s|(insert|replace)\\s+into\\s.*\\bvalues\\b"
            + "|update\\s.*\\bset\\s.*=|delete\\s+from\\s.*\\bwhere\\b)|(SELECT|UPDATE)\\s|INSERT INTO\\b"
            + "|DELETE FROM\\b|(CREATE|DROP|ALTER) TABLE\\b|WHERE\\s|ORDER BY\\s|WITH\\s.*\\bSELECT\\b)");
    private static final Pattern HTML = Pattern.compile("(?is)\\s*<(!doctype html|html|body|div|span|p|a|b|i"
            + "|em|strong|h[1-6]|ul|ol|li|table|tr|td|th|img|input|form|option|select|textarea|button|label"
            + "|script|pre|blockquote|section|article)[\\s>]");
    private static final Pattern COMMAND = Pattern.compile("[a-z/][\\w/.-]* ");
    private static final Pattern COMMAND_NAME =
            Pattern.compile("(?i).*(command|cmd|shell)(line|for|string)?");
    /** The JDK's classes whose methods keep the text that they are given, or hold it for a while. */
    private static final List<String> BUILDERS = List.of("java.lang.String", "java.lang.AbstractString",
            "java.lang.Object", "java.text.MessageFormat", "java.util.StringJoiner", "java.util.Optional",
            "java.util.List", "java.util.stream.", "java.util.concurrent.CompletableFuture");
    private static final Set<String> JOINERS = Set.of("append", "add", "concat", "format", "formatted",
            "join", "joining", "of", "map", "collect", "completedFuture", "supplyAsync");
    private static final Set<String> ADDERS = Set.of("append", "add", "insert");

    private final Javac javac;
    private final Declarations declared;
    private final Member member;
    /** What is put into each local variable. */
    private final Map<String, List<TreePath>> values = new HashMap<>();
    private final List<TreePath> results = new ArrayList<>();

    private Returns(Javac javac, Declarations declared, Member member) {
        this.javac = javac;
        this.declared = declared;
        this.member = member;
    }

    static void read(Javac javac, Declarations declared, Member member, TreePath path) {
        if (path.getLeaf() instanceof MethodTree method && method.getReturnType() != null
                && method.getReturnType().getKind() != Tree.Kind.PRIMITIVE_TYPE) {
            Returns reader = new Returns(javac, declared, member);
            reader.scan(path, null);
            // A fixed answer, as for an empty input, does not say what the others are.
            reader.results.sort(Comparator.comparing(each -> each.getLeaf() instanceof LiteralTree));
            reader.results.forEach(each -> reader.new Parts().scan(each, null));
        }
    }

    /** A value for the manifest's {@code returns}, or null. */
    static String kind(Member member, String dialect) {
        List<String> parts = new ArrayList<>();
        collect(member, parts, new HashSet<>());
        String text = String.join(" ", parts);
        if (SQL.matcher(text).lookingAt()) {
            return text.contains("`") ? "sql/mysql" : dialect == null ? "sql" : "sql/" + dialect;
        } else if (HTML.matcher(text).lookingAt()) {
            return "html";
        }
        return !parts.isEmpty() && COMMAND.matcher(parts.get(0)).lookingAt()
                && COMMAND_NAME.matcher(member.name).matches() ? "shell" : null;
    }

    private static void collect(Member member, List<String> parts, Set<Member> seen) {
        if (seen.add(member)) {
            parts.addAll(member.returned);
            // After a start of its own, another member's text is only a part, such as an escaped value.
            if (parts.isEmpty()) {
                member.returnedFrom.forEach(each -> collect(each, parts, seen));
            }
        }
    }

    private void put(Object name, Tree value) {
        if (value != null) {
            values.computeIfAbsent(name.toString(), key -> new ArrayList<>())
                    .add(new TreePath(getCurrentPath(), value));
        }
    }

    @Override
    public Void visitVariable(VariableTree variable, Void unused) {
        put(variable.getName(), variable.getInitializer());
        return super.visitVariable(variable, unused);
    }

    @Override
    public Void visitAssignment(AssignmentTree assignment, Void unused) {
        put(assignment.getVariable(), assignment.getExpression());
        return super.visitAssignment(assignment, unused);
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree assignment, Void unused) {
        put(assignment.getVariable(), assignment.getExpression());
        return super.visitCompoundAssignment(assignment, unused);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        super.visitMethodInvocation(call, unused);
        ExpressionTree first = call;
        while (first instanceof MethodInvocationTree link && ADDERS.contains(Calls.nameOf(link))
                && link.getMethodSelect() instanceof MemberSelectTree select) {
            first = select.getExpression();
        }
        if (first instanceof IdentifierTree builder) {
            call.getArguments().forEach(each -> put(builder, each));
        }
        return null;
    }

    @Override
    public Void visitReturn(ReturnTree statement, Void unused) {
        if (statement.getExpression() != null) {
            results.add(new TreePath(getCurrentPath(), statement.getExpression()));
        }
        return null;
    }

    @Override
    public Void visitLambdaExpression(LambdaExpressionTree lambda, Void unused) {
        return null;
    }

    @Override
    public Void visitClass(ClassTree local, Void unused) {
        return null;
    }

    /** Goes through an expression, as far as the text in it comes out at the other end. */
    private final class Parts extends TreePathScanner<Void, Void> {
        @Override
        public Void visitLiteral(LiteralTree literal, Void unused) {
            if (literal.getValue() instanceof String text && !text.isBlank()) {
                member.returned.add(text);
            }
            return null;
        }

        private boolean addConstant() {
            return javac.element(getCurrentPath()) instanceof VariableElement variable
                    && variable.getConstantValue() instanceof String text && member.returned.add(text);
        }

        @Override
        public Void visitIdentifier(IdentifierTree name, Void unused) {
            List<TreePath> held = values.remove(name.toString());
            if (!addConstant() && held != null) {
                held.forEach(each -> new Parts().scan(each, null));
            }
            return null;
        }

        @Override
        public Void visitMemberSelect(MemberSelectTree select, Void unused) {
            return addConstant() ? null : super.visitMemberSelect(select, unused);
        }

        @Override
        public Void visitConditionalExpression(ConditionalExpressionTree choice, Void unused) {
            scan(choice.getTrueExpression(), unused);
            return scan(choice.getFalseExpression(), unused);
        }

        @Override
        public Void visitCase(CaseTree branch, Void unused) {
            return branch.getBody() != null
                    ? scan(branch.getBody(), unused) : scan(branch.getStatements(), unused);
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
            Element callee = javac.element(new TreePath(getCurrentPath(), call.getMethodSelect()));
            if (callee != null && declared.byElement.containsKey(callee)) {
                member.returnedFrom.add(declared.byElement.get(callee));
            } else if (callee != null && BUILDERS.stream().anyMatch(Javac.ownerOf(callee)::startsWith)) {
                scan(call.getMethodSelect(), unused);
                // The arguments of the others, such as replace and split, are what to look for.
                if (JOINERS.contains(Calls.nameOf(call))) {
                    scan(call.getArguments(), unused);
                }
            }
            return null;
        }

        /** An object's first text is the one that the worker judges. */
        @Override
        public Void visitNewClass(NewClassTree made, Void unused) {
            return made.getArguments().isEmpty() ? null : scan(made.getArguments().get(0), unused);
        }
    }
}
