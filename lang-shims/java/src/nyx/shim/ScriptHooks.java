package nyx.shim;

import java.io.IOException;
import java.io.Reader;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;

/**
 * Script engines and expression languages. Their strings, comments and calls are JavaScript's, near
 * enough, so its lexer reads them.
 */
final class ScriptHooks {
    private static final String ENGINE = "javax.script.ScriptEngine.eval";
    private static final String CONTEXT = "Ljavax/script/ScriptContext;";
    private static final String SPEL = "org.springframework.expression.spel.standard.SpelExpression";
    /** A class, then the methods whose first text or Reader is run. The first names the record. */
    private static final List<String> EVALUATORS = List.of(
            "org.mozilla.javascript.Context evaluateString evaluateReader",
            "groovy.lang.GroovyShell evaluate",
            "bsh.Interpreter eval",
            "ognl.Ognl parseExpression",
            "org.mvel2.MVEL eval evalToString evalToBoolean compileExpression",
            "javax.el.ELProcessor eval getValue",
            "jakarta.el.ELProcessor eval getValue");
    private static final List<String> HOOKED = new ArrayList<>(List.of(SPEL + ".getValue"));

    private ScriptHooks() { }

    static List<Hook> rows() {
        List<Hook> rows = new ArrayList<>();
        for (String evaluator : EVALUATORS) {
            String[] row = evaluator.split(" ", 2);
            String[] methods = row[1].split(" ");
            rows.add(Hook.of(Hook.When.SWAP, row[0], row[1],
                    (self, args) -> evaluate(row[0] + "." + methods[0], "node", args)));
            for (String method : methods) {
                HOOKED.add(row[0] + "." + method);
            }
        }
        rows.add(Hook.of(Hook.When.SWAP, "*javax.script.",
                "eval(Ljava/lang/String;" + CONTEXT + " eval(Ljava/io/Reader;" + CONTEXT,
                (self, args) -> evaluate(ENGINE, grammar(self), args)));
        rows.add(Hook.before(SPEL, "getValue", ScriptHooks::spel));
        return rows;
    }

    private static String grammar(Object engine) {
        String name = engine.getClass().getName();
        return name.startsWith("org.python.") ? "python" : name.startsWith("org.jruby.") ? "ruby" : "node";
    }

    private static void evaluate(String callee, String grammar, Object[] args) throws IOException {
        List<StackFrame> frames = Frames.current();
        for (StackFrame frame : frames.subList(1, frames.size())) {
            if (HOOKED.contains(Frames.callee(frame))
                    || frame.getMethodName().equals("eval") && frame.getDescriptor().contains(CONTEXT)) {
                return;
            }
        }
        for (int i = 0; i < args.length; i++) {
            if (args[i] instanceof String || args[i] instanceof Reader) {
                Peek source = Peek.of(args[i]);
                args[i] = source.whole();
                String fields = ",\"grammar\":\"" + grammar + "\"";
                Recorder.write(callee, new Object[] {source.seen()}, fields, frames);
                return;
            }
        }
    }

    /** A simple context reaches no types. A backslash escapes nothing here, so the lexer gets two. */
    private static void spel(Object self, Object[] args) throws IOException, ReflectiveOperationException {
        if (args.length == 0 || args[0] == null
                || !args[0].getClass().getName().endsWith(".SimpleEvaluationContext")) {
            String source = (String) Reflect.call(self, "getExpressionString");
            evaluate(SPEL + ".getValue", "node", new Object[] {source.replace("\\", "\\\\")});
        }
    }
}
