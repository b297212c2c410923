import com.code_intelligence.jazzer.api.FuzzedDataProvider;

/** Drives the function of Guarded that FUNCTION names with Jazzer, whose own sanitizers judge. */
public class Peer {
    private static final String FUNCTION = System.getenv("FUNCTION");

    public static void fuzzerTestOneInput(FuzzedDataProvider data) {
        String text = data.consumeRemainingAsString();
        try {
            switch (FUNCTION) {
                case "magic" -> Guarded.magic(text);
                case "fields" -> Guarded.fields(text);
                case "numbers" -> Guarded.numbers(text);
                default -> Guarded.parser(text);
            }
        } catch (Exception expected) {
            // A sanitizer's finding is reported even so.
        }
    }
}
