package shop;

import java.io.*;
import java.net.Socket;
import java.nio.file.*;
import java.util.Scanner;
import java.util.zip.ZipFile;

/** One method for each family of sinks. Most are flawed on purpose. */
public class Sinks {
    public static void split(String text) throws IOException {
        Runtime.getRuntime().exec("echo " + text);
    }

    public static void splitOption(String text) throws IOException {
        Runtime.getRuntime().exec("git ls-remote " + text); // sink
    }

    public static void script(String text) throws Exception {
        Process shell = new ProcessBuilder("sh").start(); // sink
        try (Writer in = new OutputStreamWriter(shell.getOutputStream())) {
            in.write("echo " + text + "\n");
        }
    }

    public static class Console {
        private static final PrintStream SHELL = open();

        private static PrintStream open() {
            try {
                return new PrintStream(new ProcessBuilder("sh").start().getOutputStream(), true);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }

        public static void type(String text) {
            SHELL.println("echo " + text); // sink
        }
    }

    public static void redirected(String name) throws IOException {
        new ProcessBuilder("true").redirectOutput(new File("files", name)).start(); // sink
    }

    public static void zip(String name) throws IOException {
        new ZipFile("files/" + name).close(); // sink
    }

    public static void scanned(String name) throws IOException {
        new Scanner(new File("files", name)).close(); // sink
    }

    public static String[] listed(String name) {
        File folder = new File("files", name);
        return folder.isDirectory() ? folder.list() : null; // sink
    }

    public static String realPath(String name) throws IOException {
        Path base = Path.of("files").toRealPath();
        Path path = base.resolve(name).toRealPath();
        return path.startsWith(base) ? Files.readString(path) : null;
    }

    public static Object loadsClass(String name) {
        return Sinks.class.getResource("/pages/" + name);
    }

    public static void temporary(String text) throws IOException {
        Files.delete(Files.writeString(Files.createTempFile("note", ".txt"), text));
        File.createTempFile("note", ".txt").delete();
    }

    public static void offline(String text) throws IOException {
        new Socket("127.0.0.1", 9).close();
    }
}
