package store;

public class Texts {
    private static final String PRODUCTS = "select name from products";

    public static String query(String name) {
        StringBuilder sql = new StringBuilder(PRODUCTS);
        sql.append(" where name = '").append(name).append("'");
        return sql.toString();
    }

    public static String link(String name) {
        return String.format("<a href=\"/items\">%s</a>", name);
    }

    public static String prompt(String name) {
        return "Select a product from " + name;
    }

    public static String escape(String name) {
        return name.replace("<b>", "");
    }
}
