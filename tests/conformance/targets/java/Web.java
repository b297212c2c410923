import java.io.ByteArrayInputStream;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.StringReader;
import java.net.URL;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import javax.naming.directory.DirContext;
import javax.naming.directory.SearchControls;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

/** The web cases of the conformance suite. Half are flawed on purpose. */
public class Web {
    private static String quote(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }

    public static void ssrf(String text) throws Exception {
        new URL(text).openStream().close(); // sink
    }

    public static void ssrfSafe(String text) throws Exception {
        new URL("http://api.example.test/items/" + quote(text)).openStream().close();
    }

    public static String xss(String text) { return "<p>" + text + "</p>"; } // sink

    public static String xssSafe(String text) {
        return "<p>" + text.replace("&", "&amp;").replace("<", "&lt;") + "</p>";
    }

    public static void deserialization(byte[] data) throws Exception {
        new ObjectInputStream(new ByteArrayInputStream(data)).readObject(); // sink
    }

    public static void deserializationSafe(byte[] data) throws Exception {
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(data));
        in.setObjectInputFilter(ObjectInputFilter.Config.createFilter("java.util.*;!*"));
        in.readObject();
    }

    public static void xxe(String text) throws Exception {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
        factory.newDocumentBuilder().parse(new InputSource(new StringReader(text))); // sink
    }

    public static void xxeSafe(String text) throws Exception {
        DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
        factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_DTD, "");
        factory.newDocumentBuilder().parse(new InputSource(new StringReader(text)));
    }

    public static void xpath(String text) throws Exception {
        XPathFactory.newInstance().newXPath().compile("//item[@name='" + text + "']"); // sink
    }

    public static void xpathSafe(String text) throws Exception {
        XPath path = XPathFactory.newInstance().newXPath();
        path.setXPathVariableResolver(name -> text);
        path.evaluate("//item[@name=$name]", new InputSource(new StringReader("<item/>")));
    }

    public static void ldap(String text, DirContext directory) throws Exception {
        directory.search("ou=people", "(uid=" + text + ")", new SearchControls()); // sink
    }

    public static void ldapSafe(String text, DirContext directory) throws Exception {
        directory.search("ou=people", "(uid={0})", new Object[] {text}, new SearchControls());
    }
}
