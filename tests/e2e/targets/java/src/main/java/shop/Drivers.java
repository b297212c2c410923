package shop;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.*;

/** Real drivers, directly and through a pool. The variables SERVER and URL choose the database. */
public class Drivers {
    private static final HikariDataSource POOL = new HikariDataSource();
    private static final Connection DB;

    static {
        try {
            new ProcessBuilder("sh", "-c", System.getenv("SERVER")).inheritIO().start().waitFor();
            DB = DriverManager.getConnection(System.getenv("URL"));
            DB.createStatement().execute("CREATE TABLE IF NOT EXISTS items (id INTEGER, name TEXT)");
            POOL.setJdbcUrl(System.getenv("URL"));
            POOL.setMaximumPoolSize(1);
            POOL.getConnection().close();
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
    }

    /** Doubling quotes is enough unless a backslash escapes. */
    public static void query(String doubled, String batched, String bound) throws SQLException {
        try (Connection db = POOL.getConnection(); Statement plain = db.createStatement()) {
            plain.execute("SELECT id FROM items WHERE name = '" + doubled.replace("'", "''") + "'"); // sink
        }
        try (Statement batch = DB.createStatement()) {
            batch.addBatch("DELETE FROM items WHERE name = '" + batched + "'"); // sink
            batch.executeBatch();
        }
        DB.getMetaData().getTables(null, null, bound, null).close();
        try (PreparedStatement echo = DB.prepareStatement("SELECT ?")) {
            echo.setString(1, bound);
            ResultSet rows = echo.executeQuery();
            if (!rows.next() || !rows.getString(1).equals(bound)) {
                throw new IllegalStateException("the server's answer changed");
            }
        }
    }
}
