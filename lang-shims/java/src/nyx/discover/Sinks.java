package nyx.discover;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The calls that lead to a hook, by the names that code uses for them. */
final class Sinks {
    /** A class, then its methods. */
    private static final List<String> ROWS = List.of(
            "java.lang.ProcessBuilder start startPipeline",
            "java.lang.Runtime exec",
            "java.lang.Process getOutputStream outputWriter",
            "java.io.FileInputStream <init>", "java.io.FileOutputStream <init>", "java.io.FileReader <init>",
            "java.io.FileWriter <init>", "java.io.RandomAccessFile <init>", "java.util.zip.ZipFile <init>",
            "java.util.jar.JarFile <init>",
            "java.io.File createNewFile createTempFile delete deleteOnExit list listFiles mkdir mkdirs"
                    + " renameTo setLastModified setReadOnly setReadable setWritable setExecutable",
            "java.nio.file.Files newInputStream newOutputStream newByteChannel newBufferedReader"
                    + " newBufferedWriter newDirectoryStream readAllBytes readAllLines readString lines write"
                    + " writeString copy move delete deleteIfExists createFile createDirectory"
                    + " createDirectories createLink createSymbolicLink createTempFile createTempDirectory"
                    + " list walk walkFileTree find mismatch setAttribute setOwner setPosixFilePermissions"
                    + " setLastModifiedTime",
            "java.nio.file.FileSystems newFileSystem",
            "java.nio.channels.FileChannel open", "java.nio.channels.AsynchronousFileChannel open",
            "java.util.logging.FileHandler <init>", "javax.imageio.ImageIO read write",
            "java.sql.Statement execute executeQuery executeUpdate executeLargeUpdate addBatch",
            "java.sql.Connection prepareStatement prepareCall",
            "java.net.URL openConnection openStream getContent",
            "java.net.http.HttpClient send sendAsync", "java.net.Socket <init> connect",
            "javax.net.SocketFactory createSocket", "javax.net.ssl.SSLSocketFactory createSocket",
            "java.nio.channels.SocketChannel open connect",
            "java.nio.channels.AsynchronousSocketChannel connect",
            "java.io.ObjectInputStream <init> readObject readUnshared", "java.beans.XMLDecoder readObject",
            "javax.xml.parsers.DocumentBuilder parse", "javax.xml.parsers.SAXParser parse",
            "org.xml.sax.XMLReader parse",
            "javax.xml.stream.XMLInputFactory createXMLStreamReader createXMLEventReader",
            "javax.xml.transform.Transformer transform",
            "javax.xml.transform.TransformerFactory newTransformer newTemplates",
            "javax.xml.validation.SchemaFactory newSchema", "javax.xml.validation.Validator validate",
            "java.util.Properties loadFromXML",
            "javax.xml.xpath.XPath compile evaluate evaluateExpression",
            "javax.xml.xpath.XPathExpression evaluate",
            "javax.naming.directory.DirContext search", "javax.naming.directory.InitialDirContext search",
            "javax.servlet.http.HttpServletResponse sendRedirect setHeader addHeader",
            "jakarta.servlet.http.HttpServletResponse sendRedirect setHeader addHeader",
            "javax.servlet.ServletResponse getWriter getOutputStream",
            "jakarta.servlet.ServletResponse getWriter getOutputStream",
            "javax.script.ScriptEngine eval", "org.mozilla.javascript.Context evaluateString evaluateReader",
            "groovy.lang.GroovyShell evaluate", "bsh.Interpreter eval", "ognl.Ognl parseExpression",
            "org.mvel2.MVEL eval evalToString evalToBoolean compileExpression",
            "javax.el.ELProcessor eval", "jakarta.el.ELProcessor eval",
            "org.springframework.expression.ExpressionParser parseExpression",
            "okhttp3.OkHttpClient newCall", "org.yaml.snakeyaml.Yaml load loadAs loadAll",
            "com.thoughtworks.xstream.XStream fromXML",
            "com.fasterxml.jackson.databind.ObjectMapper readValue",
            "org.apache.velocity.runtime.RuntimeInstance parse", "freemarker.template.Template <init>",
            "org.jaxen.BaseXPath <init>", "nyx.Probe __nyx_probe");
    /** Their constructors open a file only when the first argument names one. */
    private static final Set<String> WRAPPERS =
            Set.of("java.io.PrintWriter", "java.io.PrintStream", "java.util.Formatter", "java.util.Scanner");
    /** They choose what runs at run time. */
    private static final Set<String> BLIND = Set.of("java.lang.reflect.Method.invoke",
            "java.lang.invoke.MethodHandle.invoke", "java.lang.invoke.MethodHandle.invokeExact",
            "java.lang.invoke.MethodHandle.invokeWithArguments");
    /** A logger's files are chosen by its settings, and nearly everything calls one. */
    private static final List<String> LOGGERS = List.of("org.slf4j.", "org.apache.logging.",
            "org.apache.log4j.", "org.apache.commons.logging.", "ch.qos.logback.", "org.jboss.logging.");
    /** Too many harmless methods have these names for one to say anything without its class. */
    private static final Set<String> COMMON = Set.of("<init>", "list", "find", "lines", "write", "read",
            "copy", "move", "compile", "validate", "setAttribute", "getContent", "transform");

    private static final Map<String, Set<String>> BY_CLASS = new HashMap<>();
    private static final Set<String> NAMES = new HashSet<>();

    static {
        for (String row : ROWS) {
            List<String> words = List.of(row.split(" "));
            String type = words.get(0);
            BY_CLASS.put(type, Set.copyOf(words.subList(1, words.size())));
            for (String method : BY_CLASS.get(type)) {
                NAMES.add(method.equals("<init>") ? type.substring(type.lastIndexOf('.') + 1) : method);
            }
        }
        NAMES.removeAll(COMMON);
    }

    private Sinks() { }

    /** The sink's name for a comment, or null. {@code first} is the type of the first parameter. */
    static String of(String type, String method, String first) {
        boolean byName = first.equals("java.io.File") || first.equals("java.nio.file.Path")
                || first.equals("java.lang.String") && !type.equals("java.util.Scanner");
        if (BY_CLASS.getOrDefault(type, Set.of()).contains(method)
                || byName && method.equals("<init>") && WRAPPERS.contains(type)) {
            return type.substring(type.lastIndexOf('.') + 1) + (method.equals("<init>") ? "" : "." + method);
        }
        return null;
    }

    /** For a call whose class is not known. A constructor goes by its class's simple name. */
    static boolean hasName(String method) {
        return NAMES.contains(method);
    }

    static boolean isBlind(String type, String method) {
        return BLIND.contains(type + "." + method);
    }

    static boolean isLogger(String type) {
        return LOGGERS.stream().anyMatch(type::startsWith);
    }
}
