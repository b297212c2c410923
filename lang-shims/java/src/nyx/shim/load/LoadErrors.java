package nyx.shim.load;

import nyx.shim.base.Errors;
import nyx.shim.base.Errors.LoadFailure;

/** Says why a target did not load, and what to do about it. */
public final class LoadErrors {
    private LoadErrors() { }

    public static String describe(Throwable thrown) {
        Throwable error = Errors.unwrap(thrown);
        if (error instanceof LoadFailure) {
            return error.getMessage();
        }
        for (StackTraceElement frame : error.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().startsWith("nyx.shim.")) {
                return Errors.ofCall(error)
                        + " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
            }
        }
        boolean missing = error instanceof NoClassDefFoundError;
        return Errors.ofCall(error) + (missing ? advice("what holds it") : "");
    }

    /** How to get code that is missing, to follow an error. */
    public static String advice(String what) {
        return Absent.remedy().isEmpty() ? "; add " + what + " to \"classpath\"" : ". " + Absent.remedy();
    }
}
