// package wrong;
package shop;

import java.io.IOException;
import java.util.Properties;
import shop.util.Shell;

public class Sourced {
    private final Properties settings = new Properties();

    public Sourced() throws IOException {
        settings.load(ClassLoader.getSystemResourceAsStream("shop.properties"));
    }

    public void announce(String text) {
        Shell.run(settings.getProperty("program") + " " + text);
    }
}
