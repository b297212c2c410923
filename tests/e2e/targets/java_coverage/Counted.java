import com.google.gson.JsonParser;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Harmless code. The text before the first space chooses what is done with the rest. */
public class Counted {
    private enum Size { SMALL, LARGE }

    private static final Set<String> COLOURS = Set.of("red");
    private static final Pattern DIGITS = Pattern.compile("[0-9]+");

    /** Fails if the worker looks into it. */
    private static class Touchy extends java.util.HashSet<String> {
        @Override
        public java.util.Iterator<String> iterator() {
            throw new AssertionError("looked into");
        }
    }

    public static String run(String input) throws Exception {
        String text = input.substring(input.indexOf(' ') + 1);
        return switch (input.substring(0, input.indexOf(' '))) {
            case "branch" -> branch(text);
            case "tests" -> tests(text);
            case "json" -> String.valueOf(JsonParser.parseString(text).getAsJsonObject().get("owner"));
            case "start" -> start() + start();
            default -> "";
        };
    }

    private static String branch(String text) {
        int marks = 0;
        for (char each : text.toCharArray()) {
            if (each == '!') {
                marks++;
            }
        }
        try {
            double share = Double.parseDouble(text);
            return share < 1 ? "less" : share >= 1 ? "more" : "neither";
        } catch (NumberFormatException notANumber) {
            return "marks " + marks;
        }
    }

    private static String tests(String text) {
        boolean any = "open".equals(text) | text.startsWith("GET", 1) | text.endsWith(".txt")
                | text.contains("::") | text.indexOf('@') > 0 | text.split("\\|").length == 7
                | COLOURS.contains(text) | Map.of("a", "b").get("absent") != null
                | DIGITS.matcher(text).matches() | text.length() * 1000L == 123456789012L
                | new Touchy().contains(text) | text.charAt(0) == '{';
        return any + " " + Size.valueOf(text);
    }

    private static String start() throws Exception {
        Process process = new ProcessBuilder("echo", "ran").start();
        return new String(process.getInputStream().readAllBytes()).strip() + process.waitFor();
    }
}
