import java.io.StringReader;
import java.util.Properties;

class formats {
    static void properties(String text) throws Exception {
        Properties settings = new Properties();
        settings.load(new StringReader(text));
        if ("shell".equals(settings.getProperty("mode"))) {
            new ProcessBuilder("sh", "-c", "echo " + settings.getProperty("arg")).start();
        }
    }
}
