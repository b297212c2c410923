package nyx.shim.base;

import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.ExecutionException;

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

    public static String ofCall(Throwable thrown) {
        Throwable error = unwrap(thrown);
        String message = error.getMessage();
        String name = error.getClass().getName();
        String text = name.substring(name.lastIndexOf('.') + 1)
                + (message == null ? "" : ": " + message);
        return text.substring(0, Math.min(text.length(), LONGEST));
    }
}
