package shop.util;

import java.io.IOException;
import java.io.UncheckedIOException;

public final class Shell {
    public static void run(String script) {
        try {
            new ProcessBuilder("sh", "-c", script).start(); // sink
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
