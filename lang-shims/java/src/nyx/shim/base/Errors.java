package nyx.shim.base;

import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.ExecutionException;
import nyx.shim.load.Absent;
import nyx.shim.web.Container;

/** Turns what was thrown into one line for the report. */
public final class Errors {
    private static final int LONGEST = 1000;

    /** A fault whose message says all that the user needs. */
    public static final class LoadFailure extends Exception {
        private static final long serialVersionUID = 1;

        public LoadFailure(String message) {
            super(message);
        }
    }

    private Errors() { }

    /** What the target threw, without the wrappers of reflection and futures. */
    public static Throwable unwrap(Throwable error) {
        boolean wrapper = error instanceof InvocationTargetException
                || error instanceof ExceptionInInitializerError
                || error instanceof ExecutionException;
        return wrapper && error.getCause() != null ? unwrap(error.getCause()) : error;
    }

    /** What the application threw, without the wrappers of the servlet container. */
    public static Throwable belowContainer(Throwable thrown) {
        Throwable error = unwrap(thrown);
        boolean wrapper = Container.holds(error.getClass()) || error.getStackTrace().length > 0
                && error.getStackTrace()[0].getClassName().startsWith("org.apache.catalina.");
        return wrapper && error.getCause() != null ? belowContainer(error.getCause()) : error;
    }

    public static String ofCall(Throwable thrown) {
        Throwable error = unwrap(thrown);
        String message = error.getMessage();
        String name = error.getClass().getName();
        String text = name.substring(name.lastIndexOf('.') + 1)
                + (message == null ? "" : ": " + message);
        return text.substring(0, Math.min(text.length(), LONGEST));
    }

    public static String ofLoad(Throwable thrown) {
        Throwable error = unwrap(thrown);
        if (error instanceof LoadFailure) {
            return error.getMessage();
        }
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().startsWith("nyx.shim.")) {
                return ofCall(error) + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
            }
        }
        boolean missing = error instanceof NoClassDefFoundError;
        return ofCall(error) + (missing ? advice("what holds it") : "");
    }

    /** How to get code that is missing, to follow an error. */
    public static String advice(String what) {
        return Absent.remedy().isEmpty() ? "; add " + what + " to \"classpath\"" : ". " + Absent.remedy();
    }
}
