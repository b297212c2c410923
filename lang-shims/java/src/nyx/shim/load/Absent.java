package nyx.shim.load;

import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;
import nyx.deps.Needs;
import nyx.shim.base.Frames;
import nyx.shim.base.Gaps;
import nyx.shim.base.Recorder;
import nyx.shim.hooks.Hook;

/**
 * Dependencies that were never downloaded: a plain compile leaves out those that are needed only at run
 * time. Most are never missed, so they are a gap only once the project's code has looked for one.
 */
public final class Absent {
    private static final int MOST_NAMED = 3;

    private static List<String> names = List.of();
    private static String download;

    private Absent() { }

    /** {@code jars} are the file names on the class path. */
    static void note(Needs needs, List<String> jars) {
        names = new ArrayList<>();
        download = needs.download;
        for (String each : needs.missing) {
            if (!jars.contains(each.substring(each.indexOf(':') + 1).replace(':', '-') + ".jar")) {
                names.add(each);
            }
        }
    }

    public static List<Hook> rows() {
        Hook.Action noClass = (self, args) -> Recorder.guarded(() -> noClass(args[0]));
        Hook.Action noDriver = (self, args) -> {
            if (args[0] instanceof String message && message.startsWith("No suitable driver")) {
                Gaps.add("unobserved", "JDBC driver",
                        "the code asked for a database whose driver is not on the class path",
                        names.isEmpty() ? "Add its jar to \"classpath\"." : remedy());
            }
        };
        List<Hook> rows = new ArrayList<>(List.of(
                Hook.of(Hook.When.ALWAYS, "java.sql.SQLException", "<init>(Ljava/lang/String;", noDriver)));
        if (!names.isEmpty()) {
            rows.add(Hook.of(Hook.When.ALWAYS, "java.lang.ClassNotFoundException",
                    "<init>(Ljava/lang/String;", noClass));
        }
        return rows;
    }

    /** A sentence, or the empty string if nothing is absent. */
    public static String remedy() {
        return names.isEmpty() ? "" : "Run \"" + download + "\" to download "
                + String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMED)))
                + (names.size() > MOST_NAMED ? " and " + (names.size() - MOST_NAMED) + " more." : ".");
    }

    /** Libraries ask for optional classes all the time. */
    private static void noClass(Object name) {
        for (StackFrame frame : Frames.current()) {
            if (frame.getClassName().equals("java.util.ResourceBundle")) {
                return;
            } else if (!Frames.isJdk(frame.getDeclaringClass())) {
                if (Sources.isOwn(frame.getDeclaringClass(), frame.getFileName())) {
                    Gaps.add("unobserved", "class " + name, "the code needs " + name
                            + ", which is not on the class path", remedy());
                }
                return;
            }
        }
    }
}
