import java.beans.XMLDecoder;
import java.io.*;
import java.net.*;
import java.net.http.*;
import java.util.Base64;
import javax.naming.directory.*;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.stream.*;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.*;
import org.apache.velocity.VelocityContext;
import org.apache.velocity.app.VelocityEngine;
import org.xml.sax.*;
import org.xml.sax.helpers.DefaultHandler;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;

/** The sinks that the conformance suite leaves out. Most are flawed on purpose. */
public class Sinks {
    private static HttpClient client;

    public static void client(String url) throws Exception {
        client = client == null ? HttpClient.newHttpClient() : client;
        client.send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.discarding());
    }

    public static void socket(String host) throws IOException {
        new Socket(host, 25).close();
    }

    public static void encoded(String text) throws Exception {
        new ObjectInputStream(Base64.getDecoder().wrap(new ByteArrayInputStream(text.getBytes()))).readObject();
    }

    public static void allowList(byte[] data) throws Exception {
        new ObjectInputStream(new ByteArrayInputStream(data)) {
            protected Class<?> resolveClass(ObjectStreamClass type) throws IOException, ClassNotFoundException {
                Class<?> found = super.resolveClass(type);
                if (!Number.class.isAssignableFrom(found)) {
                    throw new InvalidClassException(type.getName());
                }
                return found;
            }
        }.readObject();
    }

    public static void denyList(byte[] data) throws Exception {
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(data));
        in.setObjectInputFilter(ObjectInputFilter.Config.createFilter("!org.example.**;maxdepth=9"));
        in.readObject();
    }

    public static void beans(InputStream in) {
        new XMLDecoder(in, null, error -> { }).readObject();
    }

    public static void yaml(Reader in) {
        new Yaml().load(in);
    }

    public static void safeYaml(String text) {
        new Yaml(new SafeConstructor()).load(text);
    }

    public static void typedJson(String text) throws Exception {
        new com.fasterxml.jackson.databind.ObjectMapper().enableDefaultTyping().readValue(text, Object.class);
    }

    public static void stax(String text) throws Exception {
        XMLStreamReader in = XMLInputFactory.newDefaultFactory().createXMLStreamReader(new StringReader(text));
        while (in.hasNext()) { in.next(); }
    }

    public static void transformer(InputStream in) throws Exception {
        TransformerFactory.newDefaultInstance().newTransformer().transform(new StreamSource(in), new StreamResult(new StringWriter()));
    }

    public static void resolved(InputStream in) throws Exception {
        SAXParserFactory.newDefaultInstance().newSAXParser().parse(in, new DefaultHandler() {
            public InputSource resolveEntity(String name, String system) {
                return new InputSource(new StringReader(""));
            }
        });
    }

    public static void streamed(String name, javax.servlet.http.HttpServletResponse response) throws IOException {
        response.getOutputStream().println("<p>" + name);
    }

    public static void directory(String name) throws Exception {
        new InitialDirContext().search("ou=people", "(uid=" + name + ")", new SearchControls());
    }

    public static void velocity(String text) {
        VelocityEngine engine = new VelocityEngine();
        engine.setProperty("runtime.log.logsystem.class", "org.apache.velocity.runtime.log.NullLogChute");
        engine.evaluate(new VelocityContext(), new StringWriter(), "note", "Hello " + text);
    }
}
