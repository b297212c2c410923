import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;

/** Injections behind checks that a fixed corpus does not pass, each with a safe twin. */
public class Guarded {
    private static final Path REPORTS = Path.of("reports").toAbsolutePath();

    /** The title in a print job such as "%JOB-2 title", or null. */
    private static String title(String job) {
        if (!job.startsWith("%JOB-") || job.length() < 8) {
            return null;
        }
        return job.charAt(5) == '2' && job.charAt(6) == ' ' ? job.substring(7) : null;
    }

    public static int magic(String job) throws Exception {
        String title = title(job);
        return title == null ? -1 : new ProcessBuilder("sh", "-c", "echo printing " + title).start().waitFor();
    }

    public static int magic_safe(String job) throws Exception {
        String title = title(job);
        return title == null ? -1 : new ProcessBuilder("printf", "printing %s\n", title).start().waitFor();
    }

    /** The report that an order such as "action=export;format=csv;report=june" asks for, or null. */
    private static String report(String order) {
        Map<String, String> fields = new HashMap<>();
        for (String field : order.split(";")) {
            int equals = field.indexOf('=');
            if (equals < 0) {
                return null;
            }
            fields.put(field.substring(0, equals), field.substring(equals + 1));
        }
        if (!"export".equals(fields.get("action"))) {
            return null;
        }
        return switch (fields.getOrDefault("format", "")) {
            case "csv", "tsv" -> fields.get("report");
            default -> null;
        };
    }

    public static String fields(String order) throws IOException {
        String name = report(order);
        return name == null ? null : Files.readString(REPORTS.resolve(name));
    }

    public static String fields_safe(String order) throws IOException {
        String name = report(order);
        if (name == null) {
            return null;
        }
        Path file = REPORTS.resolve(name).normalize();
        return file.startsWith(REPORTS) ? Files.readString(file) : null;
    }

    /** The guest of a booking such as "2031,14,Ada", if the year is open and the stay is long. */
    private static String guest(String booking) {
        String[] parts = booking.split(",", 3);
        if (parts.length != 3) {
            return null;
        }
        int year = Integer.parseInt(parts[0]);
        int nights = Integer.parseInt(parts[1]);
        return year >= 2030 && year <= 2035 && nights > 10 && nights % 7 == 0 ? parts[2] : null;
    }

    private static Document guests() throws Exception {
        return DocumentBuilderFactory.newInstance().newDocumentBuilder().newDocument();
    }

    public static String numbers(String booking) throws Exception {
        String name = guest(booking);
        if (name == null) {
            return null;
        }
        return XPathFactory.newInstance().newXPath().evaluate("//guest[@name='" + name + "']/@rate", guests());
    }

    public static String numbers_safe(String booking) throws Exception {
        String name = guest(booking);
        if (name == null) {
            return null;
        }
        XPath query = XPathFactory.newInstance().newXPath();
        query.setXPathVariableResolver(variable -> name);
        return query.evaluate("//guest[@name=$name]/@rate", guests());
    }

    /** Reads settings in sections, and lists the folder of the theme that they name. */
    public static Map<String, List<String>> parser(String text) {
        Map<String, List<String>> settings = new LinkedHashMap<>();
        String section = "";
        for (String raw : text.split("\n")) {
            String line = raw.strip();
            if (line.isEmpty() || line.charAt(0) == '#') {
                continue;
            }
            if (line.charAt(0) == '[' && line.endsWith("]")) {
                section = line.substring(1, line.length() - 1);
                continue;
            }
            int equals = line.indexOf('=');
            if (equals < 1) {
                return null;
            }
            List<String> values = new ArrayList<>();
            StringBuilder value = new StringBuilder();
            boolean quoted = false;
            for (int at = equals + 1; at < line.length(); at++) {
                char next = line.charAt(at);
                if (next == '\\' && at + 1 < line.length()) {
                    value.append(line.charAt(++at));
                } else if (next == '"') {
                    quoted = !quoted;
                } else if (next == ',' && !quoted) {
                    values.add(value.toString());
                    value.setLength(0);
                } else if (quoted || next != ' ') {
                    value.append(next);
                }
            }
            if (quoted) {
                return null;
            }
            values.add(value.toString());
            String key = line.substring(0, equals).strip();
            settings.put(section + "." + key, values);
            if (section.equals("display") && key.equals("theme") && values.get(0).matches("[a-z]+")) {
                new File("themes", values.get(0)).list();
            }
        }
        return settings;
    }
}
