import static nyx.Probe.__nyx_probe;
import static nyx.Probe.bytes;

/** Writes the records of probe_vectors.json. */
class Vectors {
    public static void main(String[] args) {
        __nyx_probe("none");
        __nyx_probe("os.system", "ls x", bytes(new byte[] {104, 0, -1}), -7);
        __nyx_probe("empty", "", bytes(new byte[0]), 0);
        __nyx_probe("escapes", "\"\\/\b\f\n\r\t\001\037\177<>&'");
        __nyx_probe("nul", "a\0b");
        __nyx_probe("unicode", "\u00e9\u20ac\u2028\ud83d\ude00");
        __nyx_probe("not utf-8", new byte[] {-64, -128, -19, -96, -128, -2});
        __nyx_probe("limits", Long.MAX_VALUE, Long.MIN_VALUE, 9007199254740993L);
        __nyx_probe("a \"quoted\" callee\n", "x");
    }
}
