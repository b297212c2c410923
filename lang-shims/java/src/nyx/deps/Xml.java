package nyx.deps;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads files of settings with the JDK's own parser, whichever one the project brings. */
public final class Xml {
    private static DocumentBuilder parser;

    private Xml() { }

    /** The root element. */
    public static Element read(File file) throws IOException {
        try {
            if (parser == null) {
                DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
                factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
                parser = factory.newDocumentBuilder();
                parser.setErrorHandler(new DefaultHandler());
            }
            return parser.parse(file).getDocumentElement();
        } catch (ParserConfigurationException | SAXException error) {
            throw new IOException(file + ": " + error.getMessage(), error);
        }
    }

    /** The elements at the end of {@code path}, whose steps are parted by slashes. A star is any name. */
    public static List<Element> all(Element top, String path) {
        List<Element> found = List.of(top);
        for (String name : path.split("/")) {
            List<Element> next = new ArrayList<>();
            for (Element parent : found) {
                for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
                    if (node instanceof Element each
                            && (name.equals("*") || name.equals(each.getTagName()))) {
                        next.add(each);
                    }
                }
            }
            found = next;
        }
        return found;
    }

    /** The text of the first of them, or the empty string. */
    static String text(Element top, String path) {
        List<Element> found = all(top, path);
        return found.isEmpty() ? "" : found.get(0).getTextContent().strip();
    }
}
