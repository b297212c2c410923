public class Sample {
    public static String query(String name) {
        return "SELECT id FROM users WHERE name = '" + name.replace("'", "''") + "'";
    }
}
