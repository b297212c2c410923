import missing.library.Tool;

public class Broken {
    public static void run(String text) {
        Tool.run(text);
    }
}
