package store;

import java.util.Map;
import java.util.function.Supplier;

public class Backups {
    public interface Packer {
        void pack(String name) throws Exception;
    }

    public record Job(String kind, String label) { }

    public static class Options {
        private boolean remote;
        public String mode = "copy";

        public void setRemote(boolean remote) {
            this.remote = remote;
        }
    }

    private static class Tar implements Packer {
        @Override
        public void pack(String name) throws Exception {
            Shell.run("echo " + name);
        }
    }

    private final Packer packer = new Tar();

    /** @param name a day, e.g. {@code 2031-05-17} */
    public void dated(String name) throws Exception {
        packer.pack(name);
    }

    public static void job(Job job) throws Exception {
        if (job.kind().equals("nightly")) {
            Shell.run("echo " + job.label());
        }
    }

    public static void tuned(String name, Options options) throws Exception {
        if (options.remote && "mirror".equals(options.mode)) {
            Shell.run("echo " + name);
        }
    }

    public static void coded(String name, int level, String format, String target) throws Exception {
        if (level == 9 && format.equals("zip")) {
            switch (target) {
                case "tape" -> Shell.run("echo " + name);
                default -> { }
            }
        }
    }

    public static void mapped(Map<String, String> settings) throws Exception {
        if ("yes".equals(settings.get("verbose"))) {
            Shell.run("echo " + settings.get("label"));
        }
    }

    public static void supplied(Supplier<String> name) throws Exception {
        Shell.run("echo " + name.get());
    }

    public static void prefixed(String name) throws Exception {
        if (name.startsWith("backup/")) {
            Shell.run("echo " + name);
        }
    }

    public static String shout(String name) {
        return name.toUpperCase();
    }

    public static void rotate(int days) throws Exception {
        Shell.run("echo " + days);
    }
}
