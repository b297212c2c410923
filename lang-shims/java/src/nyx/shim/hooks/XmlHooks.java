package nyx.shim.hooks;

import java.io.IOException;
import java.lang.StackWalker.StackFrame;
import java.util.List;
import nyx.shim.base.Frames;
import nyx.shim.base.Recorder;
import nyx.shim.base.Reflect;

/** Documents and entities in Xerces, which is behind the JDK's DOM, SAX, StAX and Transformer. */
final class XmlHooks {
    private static final String MANAGER = "com.sun.org.apache.xerces.internal.impl.XMLEntityManager";
    /** What this method opens is an entity, and no file or request of the application's. */
    static final String FETCHER = MANAGER + ".startEntity";

    private XmlHooks() { }

    static List<Hook> rows() {
        Hook.Action open = XmlHooks::open;
        return List.of(Hook.before(MANAGER, "setupCurrentEntity", open),
                Hook.before("org.apache.xerces.impl.XMLEntityManager", "setupCurrentEntity", open));
    }

    /** The parser has by now applied its features and asked the application's resolver. */
    private static void open(Object self, Object[] args) throws IOException, ReflectiveOperationException {
        int at = args[0] instanceof String ? 0 : 1;
        Object source = args[at + 1];
        String kind = Reflect.call(source, "getCharacterStream") != null ? "CharacterStream" : "ByteStream";
        Object stream = Reflect.call(source, "get" + kind);
        List<StackFrame> frames = Frames.current();
        if (stream != null && args[at].equals("[xml]")) {
            Peek document = Peek.of(stream);
            Reflect.call(source, "set" + kind, document.whole());
            if (Frames.within(frames, List.of("java.beans.XMLDecoder"))) {
                DecoderHooks.decode("java.beans.XMLDecoder", document.seen(), frames);
            } else {
                Recorder.write("javax.xml.parse", new Object[] {document.seen()}, "", frames);
            }
        } else if (stream == null && (!args[at].equals("[xml]") || isIncluded(frames))) {
            Object id = Reflect.call(source, "getSystemId");
            Recorder.write("javax.xml.entity", new Object[] {id}, "", frames);
        }
    }

    private static boolean isIncluded(List<StackFrame> frames) {
        return Frames.within(frames,
                List.of("com.sun.org.apache.xerces.internal.xinclude.", "org.apache.xerces.xinclude."));
    }
}
