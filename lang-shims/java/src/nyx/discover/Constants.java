package nyx.discover;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.HashSet;
import java.util.Set;

/** Tells which expressions of one member are the same each time. It is shown the code in its order. */
final class Constants extends TreeScanner<Boolean, Void> {
    /** The locals that hold a constant so far. */
    private final Set<String> locals = new HashSet<>();

    void note(Tree tree) {
        if (tree instanceof VariableTree local) {
            locals.remove(local.getName().toString());
            if (local.getInitializer() != null && holds(local.getInitializer())) {
                locals.add(local.getName().toString());
            }
        } else if (tree instanceof AssignmentTree assignment) {
            locals.remove(assignment.getVariable().toString().replaceAll("\\[.*", ""));
        } else if (tree instanceof CompoundAssignmentTree assignment) {
            locals.remove(assignment.getVariable().toString());
        } else if (tree instanceof MethodInvocationTree call && !locals.isEmpty()
                && !call.getArguments().stream().allMatch(this::holds)) {
            Tree first = call;
            while (first instanceof MethodInvocationTree link
                    && link.getMethodSelect() instanceof MemberSelectTree select) {
                first = select.getExpression();
            }
            locals.remove(first instanceof IdentifierTree name ? name.toString() : "");
        }
    }

    /** Whether it is made only of literals, classes, their constants, and locals that hold such. */
    boolean holds(Tree expression) {
        return !Boolean.TRUE.equals(scan(expression, null));
    }

    /** Whether it varies. By convention, the names of classes and constants start with a capital. */
    @Override
    public Boolean visitIdentifier(IdentifierTree name, Void unused) {
        String text = name.getName().toString();
        return !Character.isUpperCase(text.charAt(0)) && !text.matches("javax?") && !locals.contains(text);
    }

    @Override
    public Boolean reduce(Boolean one, Boolean other) {
        return Boolean.TRUE.equals(one) || Boolean.TRUE.equals(other);
    }
}
