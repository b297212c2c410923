import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** The SQL cases of the conformance suite. Two are flawed on purpose. */
public class Queries {
    private static final Connection DB;

    static {
        try {
            DB = DriverManager.getConnection("jdbc:sqlite::memory:");
            DB.createStatement().execute("CREATE TABLE items (id INTEGER, name TEXT)");
        } catch (SQLException error) {
            throw new IllegalStateException(error);
        }
    }

    public static void sqlString(String text) throws SQLException {
        DB.createStatement().executeQuery("SELECT id FROM items WHERE name = '" + text + "'"); // sink
    }

    public static void sqlNumber(String text) throws SQLException {
        DB.prepareStatement("SELECT name FROM items WHERE id = " + text).executeQuery(); // sink
    }

    public static void sqlEscaped(String text) throws SQLException {
        DB.createStatement().execute("SELECT id FROM items WHERE name = '" + text.replace("'", "''") + "'");
    }
}
