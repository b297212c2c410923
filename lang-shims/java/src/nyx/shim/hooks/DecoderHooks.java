package nyx.shim.hooks;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import nyx.shim.base.Frames;
import nyx.shim.base.Internals;
import nyx.shim.base.Recorder;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Decoders of objects. Filters and allow-lists judge only classes that exist, so the names that
 * attacks use become empty classes, and {@code resolve} means that a decoder made an object of one.
 */
public final class DecoderHooks {
    private static final byte[] STREAM_HEADER = {(byte) 0xac, (byte) 0xed, 0, 5};
    private static final String OBJECT = "java/lang/Object";
    private static final String XSTREAM = "com.thoughtworks.xstream.XStream";
    private static final String JACKSON = "com.fasterxml.jackson.databind.";
    /** The start of the names of a decoder's classes, and the callee of its {@code resolve} records. */
    private static final List<List<String>> DECODERS = List.of(
            List.of("java.io.ObjectInputStream", "java.io.ObjectInputStream.readObject"),
            List.of("java.beans.XMLDecoder", "java.beans.XMLDecoder.readObject"),
            List.of("org.yaml.snakeyaml.", "org.yaml.snakeyaml.constructor.Constructor"),
            List.of(XSTREAM, XSTREAM + ".unmarshal"),
            List.of(JACKSON, JACKSON + "jsontype.TypeDeserializer"));
    private static final Set<String> SUPPLIED = new HashSet<>();

    private DecoderHooks() { }

    static List<Hook> rows() {
        return List.of(
                Hook.of(Hook.When.SWAP, "java.io.ObjectInputStream", "<init>(Ljava/io/InputStream;",
                        DecoderHooks::objectStream),
                Hook.of(Hook.When.SWAP, "org.yaml.snakeyaml.Yaml", "load loadAs loadAll",
                        reader("org.yaml.snakeyaml.Yaml.load")),
                Hook.of(Hook.When.SWAP, XSTREAM, "fromXML", reader(XSTREAM + ".fromXML")),
                Hook.of(Hook.When.SWAP, JACKSON + "ObjectMapper", "readValue",
                        reader(JACKSON + "ObjectMapper.readValue")));
    }

    static void decode(String callee, Object data, List<StackFrame> frames)
            throws ReflectiveOperationException {
        supply(Recorder.marker);
        Recorder.write(callee, new Object[] {data}, "", frames);
    }

    /** For a method whose first argument is the data. */
    private static Hook.Action reader(String callee) {
        return (self, args) -> {
            List<StackFrame> frames = Frames.current();
            if (!Frames.isDelegated(frames)) {
                Peek data = Peek.of(args[0]);
                args[0] = data.whole();
                if (data.seen() instanceof String || data.seen() instanceof byte[]) {
                    decode(callee, data.seen(), frames);
                }
            }
        };
    }

    /** Other data may follow the objects, so a valid stream is not read beyond its header. */
    private static void objectStream(Object self, Object[] args)
            throws IOException, ReflectiveOperationException {
        Object seen;
        if (args[0] instanceof ByteArrayInputStream memory) {
            byte[] all = (byte[]) Internals.field(ByteArrayInputStream.class, "buf").get(memory);
            int at = Internals.field(ByteArrayInputStream.class, "pos").getInt(memory);
            seen = Arrays.copyOfRange(all, at, at + Math.max(memory.available(), 0));
        } else if (args[0] instanceof InputStream stream) {
            Peek data = Peek.bytes(stream, STREAM_HEADER.length);
            if (!Arrays.equals((byte[]) data.seen(), STREAM_HEADER)) {
                data = Peek.of(data.whole());
            }
            args[0] = data.whole();
            seen = data.seen();
        } else {
            return;
        }
        decode("java.io.ObjectInputStream", seen, Frames.current());
    }

    /** Called by a supplied class when an object of it is made. */
    public static void made(Object object) {
        Recorder.guarded(() -> {
            List<StackFrame> frames = Frames.current();
            for (List<String> decoder : DECODERS) {
                if (Frames.within(frames, decoder.subList(0, 1))) {
                    Recorder.write(decoder.get(1), new Object[] {object.getClass().getName()}, "", frames);
                    return;
                }
            }
        });
    }

    private static synchronized void supply(String marker) throws ReflectiveOperationException {
        if (!marker.isEmpty() && SUPPLIED.add(marker)) {
            Internals.define(emptyClass(marker));
            Internals.define(emptyClass(marker + "/" + marker));
        }
    }

    /** Serialization runs no constructor, but it does run readResolve. */
    private static byte[] emptyClass(String name) {
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        out.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, OBJECT, new String[] {"java/io/Serializable"});
        out.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, "serialVersionUID", "J", null, 1L);
        MethodVisitor init = out.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
        init.visitVarInsn(Opcodes.ALOAD, 0);
        init.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        report(init, Opcodes.RETURN);
        report(out.visitMethod(Opcodes.ACC_PRIVATE, "readResolve", "()L" + OBJECT + ";", null, null),
                Opcodes.ARETURN);
        return out.toByteArray();
    }

    private static void report(MethodVisitor method, int returnOpcode) {
        method.visitVarInsn(Opcodes.ALOAD, 0);
        method.visitInsn(Opcodes.DUP);
        method.visitMethodInsn(
                Opcodes.INVOKESTATIC, "nyx/shim/hooks/DecoderHooks", "made", "(L" + OBJECT + ";)V", false);
        method.visitInsn(returnOpcode);
        method.visitMaxs(0, 0);
    }
}
