package nyx.shim.web;

import static nyx.shim.base.Reflect.call;
import static nyx.shim.base.Reflect.make;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import nyx.deps.Xml;
import nyx.shim.base.Errors.LoadFailure;
import nyx.shim.base.Gaps;
import nyx.shim.base.Reflect;
import nyx.shim.load.Sources;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;

/** The JNDI resources of an application, and those that its server would give it. */
final class Naming {
    static final String REMEDY =
            "Define the resource in a conf/server.xml or conf/context.xml, as for Tomcat,"
            + " and set CATALINA_BASE in \"env\" to the folder that holds conf.";

    private static final String DESCRIPTOR = "org.apache.tomcat.util.descriptor.web.Context";

    private Naming() { }

    /** Turns naming on, and says whether any file gives the application resources. */
    static boolean configure(Object tomcat, Object context, File root)
            throws IOException, ReflectiveOperationException, LoadFailure {
        File own = new File(root, "META-INF/context.xml");
        File settings = serverSettings();
        File shared = new File(settings, "context.xml");
        List<File> contexts = new ArrayList<>();
        if (own.isFile()) {
            contexts.add(own);
            call(context, "setConfigFile", own.toURI().toURL());
        }
        if (settings != null && shared.isFile()) {
            contexts.add(shared);
            call(context, "setDefaultContextXml", shared.getPath());
        }
        call(tomcat, "enableNaming");
        Set<String> given = new HashSet<>();
        File server = new File(settings, "server.xml");
        if (settings != null && server.isFile()) {
            addGlobal(Reflect.get(tomcat, "getServer.getGlobalNamingResources"), server, given);
        }
        for (File each : contexts) {
            for (Element link : Xml.all(Xml.read(each), "ResourceLink")) {
                String name = link.getAttribute("global");
                if (!given.contains(name)) {
                    Gaps.add("unobserved", "resource " + name, "nothing defines the resource " + name
                            + " that a ResourceLink names", REMEDY, "file", Sources.outward(each.getPath()));
                }
            }
        }
        return !contexts.isEmpty();
    }

    /** Tomcat's conf folder: that of CATALINA_BASE, else that of the project's only server.xml, else null. */
    private static File serverSettings() throws LoadFailure {
        String base = System.getenv("CATALINA_BASE");
        if (base == null) {
            List<File> found = Sources.below(Sources.project, "server.xml");
            found.removeIf(each -> !each.getName().equals("server.xml"));
            return found.size() == 1 ? found.get(0).getParentFile() : null;
        }
        File folder = Sources.project.toPath().resolve(base).resolve("conf").toFile();
        if (!folder.isDirectory()) {
            throw new LoadFailure("CATALINA_BASE is " + base + ", which has no conf folder in the sandbox");
        }
        return folder;
    }

    private static void addGlobal(Object resources, File server, Set<String> names)
            throws IOException, ReflectiveOperationException {
        Class<?> properties = Reflect.load("org.apache.tomcat.util.IntrospectionUtils");
        for (String kind : List.of("Resource", "Environment")) {
            for (Element each : Xml.all(Xml.read(server), "GlobalNamingResources/" + kind)) {
                Object resource = make(DESCRIPTOR + kind);
                NamedNodeMap attributes = each.getAttributes();
                for (int i = 0; i < attributes.getLength(); i++) {
                    call(properties, "setProperty", resource, attributes.item(i).getNodeName(),
                            attributes.item(i).getNodeValue());
                }
                call(resources, "add" + kind, resource);
                names.add(each.getAttribute("name"));
            }
        }
    }
}
