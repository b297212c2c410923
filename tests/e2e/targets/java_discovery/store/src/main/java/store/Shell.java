package store;

final class Shell {
    static int run(String command) throws Exception {
        return new ProcessBuilder("sh", "-c", command).start().waitFor(); // shell
    }
}
