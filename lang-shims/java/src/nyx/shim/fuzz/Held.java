package nyx.shim.fuzz;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.lang.instrument.ClassFileTransformer;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.Map;
import nyx.shim.base.ClassFacts;
import nyx.shim.base.Errors;
import nyx.shim.hooks.ProcessHooks;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A process that a campaign did not let start. It has succeeded, and printed nothing. */
public final class Held extends Process {
    private final OutputStream input = OutputStream.nullOutputStream();

    private Held() { }

    /** ProcessBuilder calls this in place of {@code ProcessImpl.start}. */
    public static Process start(String[] command, Map<String, String> environment, String folder,
            Redirect[] redirects, boolean mergeErrors) throws Throwable {
        if (ProcessHooks.isHeld()) {
            for (Redirect each : redirects == null ? new Redirect[0] : redirects) {
                if (each.type() == Redirect.Type.READ) {
                    new FileInputStream(each.file()).close();
                } else if (each.file() != null) {
                    new FileOutputStream(each.file(), each.type() == Redirect.Type.APPEND).close();
                }
            }
            return new Held();
        }
        try {
            Method real = Class.forName("java.lang.ProcessImpl").getDeclaredMethod("start", String[].class,
                    Map.class, String.class, Redirect[].class, boolean.class);
            real.setAccessible(true);
            return (Process) real.invoke(null, command, environment, folder, redirects, mergeErrors);
        } catch (ReflectiveOperationException error) {
            throw Errors.unwrap(error);
        }
    }

    @Override
    public OutputStream getOutputStream() {
        return ProcessHooks.watched(this, input);
    }

    @Override
    public InputStream getInputStream() {
        return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
        return InputStream.nullInputStream();
    }

    @Override
    public int waitFor() {
        return 0;
    }

    @Override
    public int exitValue() {
        return 0;
    }

    /** Beyond what Linux gives out, so that a signal sent to it reaches nobody. */
    @Override
    public long pid() {
        return Integer.MAX_VALUE;
    }

    @Override
    public void destroy() {
        // It has ended already.
    }

    /** Makes ProcessBuilder call {@link Held#start}. */
    public static final class Diverter implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain,
                byte[] bytes) {
            if (!"java/lang/ProcessBuilder".equals(name)) {
                return null;
            }
            ClassReader reader = ClassFacts.reader(bytes);
            ClassWriter writer = new ClassWriter(reader, 0);
            reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
                @Override
                public MethodVisitor visitMethod(int access, String method, String descriptor,
                        String signature,
                        String[] exceptions) {
                    return divert(super.visitMethod(access, method, descriptor, signature, exceptions));
                }
            }, 0);
            byte[] woven = writer.toByteArray();
            System.arraycopy(bytes, 0, woven, 0, ClassFacts.HEADER_SIZE);
            return woven;
        }

        private static MethodVisitor divert(MethodVisitor code) {
            return new MethodVisitor(Opcodes.ASM9, code) {
                @Override
                public void visitMethodInsn(int opcode, String owner, String name, String type,
                        boolean face) {
                    boolean starts = owner.equals("java/lang/ProcessImpl") && name.equals("start");
                    super.visitMethodInsn(opcode, starts ? "nyx/shim/fuzz/Held" : owner, name, type, face);
                }
            };
        }
    }
}
