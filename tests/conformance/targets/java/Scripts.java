import javax.script.ScriptEngine;
import javax.script.ScriptEngineManager;

/** The conformance cases that need a script engine. Some are flawed on purpose. */
public class Scripts {
    private static final ScriptEngine ENGINE = new ScriptEngineManager().getEngineByName("javascript");

    public static Object codeWhole(String text) throws Exception {
        return ENGINE.eval(text); // sink
    }

    public static Object codeString(String text) throws Exception {
        return ENGINE.eval("'Hello, " + text + "'.length"); // sink
    }

    public static Object codeEscaped(String text) throws Exception {
        StringBuilder escaped = new StringBuilder();
        text.chars().forEach(each -> escaped.append(String.format(
                each < 128 && Character.isLetter(each) ? "%c" : "\\u%04x", each)));
        return ENGINE.eval("'Hello, " + escaped + "'.length");
    }
}
