import freemarker.template.Configuration;
import freemarker.template.Template;
import java.io.StringWriter;
import java.util.Map;

/** The template cases of the conformance suite. One is flawed on purpose. */
public class Templates {
    private static final Configuration TEMPLATES = new Configuration(Configuration.VERSION_2_3_23);

    public static void template(String text) throws Exception {
        new Template("greeting", "Hello " + text, TEMPLATES); // sink
    }

    public static void templateSafe(String text) throws Exception {
        new Template("greeting", "Hello ${name}", TEMPLATES).process(Map.of("name", text), new StringWriter());
    }
}
