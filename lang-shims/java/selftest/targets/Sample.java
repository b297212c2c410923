import java.io.*;
import java.lang.reflect.Proxy;
import java.net.*;
import java.net.http.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;

/** Sends a marker through each family of hooks. The input is the name of a step, then the marker. */
public class Sample {
    public static void check(String text) throws Exception {
        String marker = text.split(" ")[1];
        URI address = URI.create("http://" + marker + ".test/");
        switch (text.split(" ")[0]) {
            case "ProcessBuilder" -> new ProcessBuilder("echo", marker).start().waitFor();
            case "Runtime.exec" -> Runtime.getRuntime().exec(new String[] {"echo", marker}).waitFor();
            case "FileOutputStream" -> new FileOutputStream(marker).close();
            case "RandomAccessFile" -> new RandomAccessFile(marker, "r").close();
            case "Files.readString" -> Files.readString(Path.of(marker));
            case "File.exists" -> new File(marker).exists();
            case "Files.exists" -> Files.exists(Path.of(marker));
            case "JDBC" -> connect().prepareStatement("SELECT '" + marker + "'");
            case "URL" -> address.toURL().openStream().close();
            case "HttpClient" -> HttpClient.newHttpClient()
                    .send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.discarding());
            case "Socket" -> new Socket(address.getHost(), 80).close();
            case "ObjectInputStream" -> decode(marker);
            case "DocumentBuilder" -> parse("<" + marker + "/>");
            case "entities" -> parse("<!DOCTYPE a [<!ENTITY e SYSTEM '" + marker + ".dtd'>]><a>&e;</a>");
            case "XPath" -> XPathFactory.newInstance().newXPath().compile("//" + marker);
            case "Thread" -> new Thread(() -> later(marker)).start();
            case "CompletableFuture" -> CompletableFuture.runAsync(() -> later(marker));
            default -> throw new IllegalArgumentException(text);
        }
    }

    /** The JDK has no driver. This shows that one is hooked as it loads. */
    public interface Driver extends java.sql.Connection {
        @Override
        default java.sql.PreparedStatement prepareStatement(String statement) {
            return null;
        }
    }

    private static Driver connect() {
        return (Driver) Proxy.newProxyInstance(Sample.class.getClassLoader(), new Class<?>[] {Driver.class},
                java.lang.reflect.InvocationHandler::invokeDefault);
    }

    private static void later(String marker) {
        java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        new File(marker).exists();
    }

    private static void parse(String document) throws Exception {
        DocumentBuilderFactory.newInstance().newDocumentBuilder()
                .parse(new ByteArrayInputStream(document.getBytes(StandardCharsets.UTF_8)));
    }

    /** A stream that holds one object, of a class with that name and no fields. */
    private static void decode(String name) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(HexFormat.of().parseHex("aced00057372"));
        out.writeUTF(name);
        out.write(HexFormat.of().parseHex("00000000000000010200007870"));
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static int compare(String text) {
        if (text.equals("by-operator") || List.of("by-member", "other").contains(text)) {
            return 1;
        }
        if (text.length() > 4242) {
            return 2;
        }
        if (text.startsWith("by-start") || text.endsWith("by-end")) {
            return 3;
        }
        if (text.contains("by-search") || text.indexOf("by-find") > 0) {
            return 4;
        }
        if (text.split("by-cut").length > 1) {
            return 5;
        }
        if (new HashMap<>(Map.of(text, 1)).get("by-key") != null) {
            return 6;
        }
        return text.matches("by-match+") || Pattern.compile("by-compiled+").matcher(text).find() ? 7 : 0;
    }
}
