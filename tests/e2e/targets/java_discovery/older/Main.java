import missing.Remote;

public class Main {
    public static void upload(String name) {
        Remote.push(name);
    }
}
