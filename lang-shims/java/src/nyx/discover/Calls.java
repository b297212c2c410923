package nyx.discover;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;

/** Reads one member's code: whom it calls, and whether one of them is a sink. */
final class Calls extends TreePathScanner<Void, Void> {
    /** With these, a method passes its input to a thread, a process or a function that was set up earlier. */
    private static final Set<String> HAND_OVERS = Set.of("write", "print", "println", "printf", "put",
            "offer", "add", "submit", "execute", "apply", "accept", "test", "run", "call");
    private static final List<String> RECEIVERS =
            List.of("java.io.", "java.util.concurrent.", "java.util.function.", "java.lang.Runnable");
    /** The methods that the JDK calls on a task. */
    private static final Set<String> TASKS = Set.of("run", "call", "compute", "get", "apply", "accept");

    private final Javac javac;
    private final Declarations declared;
    private final Library library;
    private final Member member;
    /** Whether the code is another member's, and is read again as a body of this one. */
    private final boolean borrowed;

    Calls(Javac javac, Declarations declared, Library library, Member member) {
        this(javac, declared, library, member, false);
    }

    private Calls(Javac javac, Declarations declared, Library library, Member member, boolean borrowed) {
        this.javac = javac;
        this.declared = declared;
        this.library = library;
        this.member = member;
        this.borrowed = borrowed;
    }

    static String nameOf(MethodInvocationTree call) {
        return call.getMethodSelect() instanceof MemberSelectTree select
                ? select.getIdentifier().toString() : call.getMethodSelect().toString();
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
        Element callee = javac.element(new TreePath(getCurrentPath(), call.getMethodSelect()));
        boolean logs = call.getMethodSelect() instanceof MemberSelectTree select
                && select.getExpression().getKind() != call.getKind()
                && Declarations.simpleName(select.getExpression()).matches("(?i)_?log(ger)?");
        String affix = call.getArguments().size() == 1 ? Seeds.literal(call.getArguments().get(0)) : null;
        if (affix != null && nameOf(call).matches("startsWith|endsWith") && affix.matches(".*\\w.*")) {
            (nameOf(call).equals("startsWith") ? member.prefixes : member.suffixes).add(affix);
        }
        member.addsRoute |= Handlers.addsRoute(call) && !declared.byElement.containsKey(callee);
        if (!isConsole(call)) {
            called(callee, nameOf(call), call.getArguments(), logs);
        }
        return super.visitMethodInvocation(call, unused);
    }

    private static boolean isConsole(MethodInvocationTree call) {
        return call.getMethodSelect() instanceof MemberSelectTree method
                && method.getExpression() instanceof MemberSelectTree stream
                && stream.getExpression().toString().equals("System");
    }

    @Override
    public Void visitNewClass(NewClassTree made, Void unused) {
        called(javac.element(getCurrentPath()), Declarations.simpleName(made.getIdentifier()),
                made.getArguments(), true);
        return super.visitNewClass(made, unused);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree reference, Void unused) {
        called(javac.element(getCurrentPath()), reference.getName().toString(), null, false);
        lend(javac.type(getCurrentPath()), each -> !each.hasBody);
        return super.visitMemberReference(reference, unused);
    }

    @Override
    public Void visitLambdaExpression(LambdaExpressionTree lambda, Void unused) {
        lend(javac.type(getCurrentPath()), each -> !each.hasBody);
        return super.visitLambdaExpression(lambda, unused);
    }

    @Override
    public Void visitMethod(MethodTree method, Void unused) {
        Element own = javac.element(getCurrentPath());
        if (own != null && !declared.byElement.containsKey(own)
                && own.getEnclosingElement() instanceof TypeElement local) {
            Predicate<Member> overridden = each -> method.getName().contentEquals(each.name);
            lend(local.getSuperclass(), overridden);
            local.getInterfaces().forEach(each -> lend(each, overridden));
        }
        return super.visitMethod(method, unused);
    }

    /** A lambda, or a local class's method, runs when the method that it stands for is called. */
    private void lend(TypeMirror type, Predicate<Member> standsFor) {
        if (!borrowed && type instanceof DeclaredType above) {
            for (Element each : above.asElement().getEnclosedElements()) {
                Member method = declared.byElement.get(each);
                if (method != null && standsFor.test(method)) {
                    new Calls(javac, declared, library, method, true).scan(getCurrentPath(), null);
                }
            }
        }
    }

    /** {@code args} is null for a reference. {@code harmless} says how to take a call that is unknown. */
    private void called(Element callee, String name, List<? extends ExpressionTree> args, boolean harmless) {
        if (!(callee instanceof ExecutableElement method)) {
            unresolved(name, args, harmless);
        } else if (declared.byElement.containsKey(method)) {
            link(declared.byElement.get(method), args);
        } else {
            outside(method);
        }
    }

    private void link(Member callee, List<? extends ExpressionTree> args) {
        callee.callers.add(member);
        if (args != null && callee.owner == member.owner && callee.name.equals(member.name)) {
            // What a shorter overload fills in is a default.
            args.forEach(each -> Seeds.add(callee, Seeds.literal(each)));
        }
        if (callee.isConstructor() && !callee.owner.above.stream().allMatch("Object"::equals)) {
            callee.owner.members.stream().filter(each -> TASKS.contains(each.name))
                    .forEach(each -> each.callers.add(member));
        }
    }

    private void unresolved(String name, List<? extends ExpressionTree> args, boolean harmless) {
        List<Member> named = declared.byName.getOrDefault(name, List.of()).stream()
                .filter(each -> args == null || each.types.size() == args.size()).toList();
        named.forEach(each -> link(each, args));
        boolean passes = args == null || args.stream().anyMatch(each -> Seeds.literal(each) == null);
        if (Sinks.hasName(name) || named.isEmpty() && passes && !harmless) {
            member.reaches("calls " + name + ", whose class is not known", true);
        }
    }

    private void outside(ExecutableElement method) {
        String type = Javac.ownerOf(method);
        String name = method.getSimpleName().toString();
        boolean takes = !method.getParameters().isEmpty();
        String sink = Sinks.of(type, name, takes ? method.getParameters().get(0).asType().toString() : "");
        if (sink == null && !Javac.isJdk(method)) {
            sink = library.reach(type, name);
        }
        if (sink != null) {
            member.reaches("reaches " + sink, false);
        } else if (Sinks.isBlind(type, name)
                || takes && library.isOpen(type, name) && !Sinks.isLogger(type)
                        && !type.contains(".servlet.")) {
            String callee = type.replaceAll(".*[.$]", "") + "." + name;
            member.reaches("calls " + callee + ", which could do anything", true);
        } else if (HAND_OVERS.contains(name) && RECEIVERS.stream().anyMatch(type::startsWith)) {
            member.owner.initialisers.callers.add(member);
            member.owner.members.stream().filter(each -> each.isConstructor() || each.name.equals("run"))
                    .forEach(each -> each.callers.add(member));
        }
    }
}
