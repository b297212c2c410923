package nyx.deps;

/** When a dependency is there, the widest first. */
public enum Scope {
    /** With the application: Maven's {@code compile} and {@code runtime}. */
    MAIN,
    /** For the compiler. Where the application runs, something else supplies it. */
    PROVIDED,
    TEST
}
