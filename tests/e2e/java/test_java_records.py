"""The Java worker's records and errors, read directly. Only a harmless word is given."""

import pytest
from shim_worker import WORD, started
from support import write_project

LIBRARIES = "rhino bsh ognl javassist mvel2 tomcat9-el-api tomcat9-jasper-el commons-logging"
SPRING = "spring3-core spring3-expression"
JARS = [f"/usr/share/java/{name}.jar" for name in f"{LIBRARIES} {SPRING}".split()]

SOURCE = r"""
    import java.io.StringReader;
    import org.mozilla.javascript.Context;
    import org.springframework.expression.spel.standard.SpelExpressionParser;

    class Uses {
        interface Runner { void run(String line); void info(String line); }

        static void run(String text, Runner runner) throws Exception {
            String word = text.substring(text.indexOf(' ') + 1);
            String source = "\"" + word + "\"";
            Object result = switch (text.substring(0, text.indexOf(' '))) {
                case "engine" -> new javax.script.ScriptEngineManager().getEngineByName("rhino")
                        .eval(new StringReader(source));
                case "compiled" -> ((javax.script.Compilable) new javax.script.ScriptEngineManager()
                        .getEngineByName("rhino")).compile(source).eval();
                case "rhino" -> Context.enter()
                        .evaluateString(Context.enter().initStandardObjects(), source, "", 1, null);
                case "bsh" -> new bsh.Interpreter().eval(source);
                case "ognl" -> ognl.Ognl.getValue(source, new Object());
                case "mvel" -> org.mvel2.MVEL.eval(source);
                case "el" -> new javax.el.ELProcessor().eval(source);
                case "spel" -> new SpelExpressionParser().parseExpression(source)
                        .getValue(String.class);
                case "logs" -> { runner.info(word); yield word; }
                default -> { runner.run(word); yield word; }
            };
            if (!word.equals(result)) throw new AssertionError(result);
        }
    }
"""
ENGINES = {
    "engine": "javax.script.ScriptEngine.eval",
    "compiled": "javax.script.ScriptEngine.eval",
    "rhino": "org.mozilla.javascript.Context.evaluateString",
    "bsh": "bsh.Interpreter.eval",
    "ognl": "ognl.Ognl.parseExpression",
    "mvel": "org.mvel2.MVEL.eval",
    "el": "javax.el.ELProcessor.eval",
    "spel": "org.springframework.expression.spel.standard.SpelExpression.getValue",
}


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("java-records"), {"Uses.java": SOURCE})
    with started("java", project) as java:
        yield java.load(project, "Uses.java", "run", args={}, classpath=JARS)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_evaluation_is_one_record_and_gives_its_result(worker, engine):
    done = worker.run(f"{engine} {WORD}")
    assert "error" not in done
    marked = [each for each in done["written"] if WORD in str(each["args"])]
    assert [(each["sink_callee"], each["args"][0]["value"]) for each in marked] == [
        (ENGINES[engine], f'"{WORD}"')
    ]


def test_input_that_ends_in_a_stand_in_is_not_a_pass(worker):
    assert "error" not in worker.run(f"logs {WORD}")
    assert worker.run(f"delegates {WORD}")["error"].startswith(
        "NotObserved: the input went to Runner.run()"
    )
