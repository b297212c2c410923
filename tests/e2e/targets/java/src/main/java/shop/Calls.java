package shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.*;
import java.util.stream.Stream;
import shop.util.Shell;

/** Ways to declare an entry and to put its work off. Most are flawed on purpose. */
public class Calls {
    private static final ExecutorService POOL = Executors.newFixedThreadPool(2);
    private static final ScheduledExecutorService CLOCK = Executors.newScheduledThreadPool(1);

    enum Mode { QUIET, LOUD }

    record Job(int priority, String label) { }

    interface Request {
        String getParameter(String name);
    }

    public static class Form {
        private String title;

        public String getTitle() {
            return title;
        }
    }

    static class Store {
        private final Path root;

        Store(Path root, int limit) {
            this.root = root;
        }

        private String read(String name) throws Exception {
            return Files.readString(root.resolve(name)); // sink
        }
    }

    public static void overloaded(int number) { }

    public static void overloaded(String text, int times) {
        Shell.run("echo " + text);
    }

    public static void checked(String text) {
        checked(text.replaceAll("\\W", ""), true);
    }

    private static void checked(String text, boolean clean) {
        Shell.run("echo " + text);
    }

    public static void gated(String text, Mode mode, boolean now, String format) {
        if (mode == Mode.LOUD && now && format.equals("long")) {
            Shell.run("echo " + text);
        }
    }

    public static void fixed(String text, List<Integer> codes, Job job) {
        if (codes.get(0) == 42 && job.priority() == 7) {
            Shell.run("echo " + text);
        }
    }

    public static String under(Path root, String name) throws Exception {
        Path path = root.resolve(name).normalize();
        return path.startsWith(root) ? Files.readString(path) : null;
    }

    public static Job statement(String name) {
        return new Job(1, "SELECT 1 WHERE a = '" + name + "'");
    }

    public static Object[] statementWithValues(String name) {
        return new Object[] {"SELECT 1 WHERE a = ?", name};
    }

    public static void varargs(String... words) {
        Shell.run("echo " + String.join(" ", words));
    }

    public static void main(String[] args) {
        if (args.length != 2) {
            System.exit(2);
        }
        Shell.run("echo " + args[1]);
    }

    public static void fromRecord(Job job) {
        Shell.run("echo " + job.label());
    }

    public static void fromBean(Form form) {
        Shell.run("echo " + form.getTitle());
    }

    public static void fromMap(Map<String, String> query) {
        Shell.run("echo " + query.get("host"));
    }

    public static void fromRequest(Request request) {
        Shell.run("echo " + request.getParameter("host"));
    }

    public static void givenConnection(Connection db, String name) throws Exception {
        ResultSet rows = db.createStatement().executeQuery("SELECT 1 WHERE a = '" + name + "'"); // sink
        while (rows.next()) {
            rows.getString(1);
        }
    }

    public static void boundConnection(Connection db, String name) throws Exception {
        try (PreparedStatement query = db.prepareStatement("SELECT 1 WHERE a = ?")) {
            query.setString(1, name);
            query.executeQuery();
        }
    }

    public static void pooled(String text) {
        POOL.execute(() -> later(text));
    }

    public static void scheduled(String text) {
        CLOCK.schedule(() -> Shell.run("echo " + text), 10, TimeUnit.MILLISECONDS);
    }

    public static void timed(String text) {
        new Timer().schedule(new TimerTask() {
            @Override
            public void run() {
                later(text);
            }
        }, 5);
    }

    public static void forked(String text) {
        ForkJoinPool.commonPool().execute(() -> later(text));
    }

    public static CompletableFuture<String> promised(String text) {
        return CompletableFuture.supplyAsync(() -> "SELECT 1 WHERE a = '" + text + "'");
    }

    public static Stream<String> lazy(String text) {
        return Stream.of(text).peek(each -> Shell.run("echo " + each));
    }

    public static void exits(String text) {
        if (!text.contains(";")) {
            System.exit(2);
        }
        Shell.run("echo " + text);
    }

    public static void exitsFirst(String text) {
        try {
            if (!text.matches("\\w+")) {
                System.exit(2);
            }
        } finally {
            Shell.run("echo " + text);
        }
    }

    private static void later(String text) {
        java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
        Shell.run("echo " + text);
    }
}
