package nyx.shim.base;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import nyx.shim.hooks.Weaver;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Like a Proxy, for a class: its abstract methods, and those that are named, go to a handler. */
public final class Subclass {
    private static final String HANDLER = "nyx/shim/base/Subclass$Handler";

    /** Arguments are as a hook gets them. A result is an object, an int or a boolean. */
    public interface Handler {
        /** Stands for the method {@code name}. */
        Object handle(String name, Object[] args) throws Exception;
    }

    private Subclass() { }

    /** Each object of the result must be given its {@code handler} field. */
    public static Class<?> of(Class<?> parent, Set<String> named) throws ReflectiveOperationException {
        String name = "nyx/made/" + parent.getSimpleName();
        String above = Type.getInternalName(parent);
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        out.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, above, null);
        out.visitField(Opcodes.ACC_PUBLIC, "handler", "L" + HANDLER + ";", null, null);
        for (Constructor<?> each : parent.getDeclaredConstructors()) {
            if (!Modifier.isPublic(each.getModifiers()) && each.getParameterCount() > 0) {
                continue;
            }
            String descriptor = Type.getConstructorDescriptor(each);
            MethodVisitor init = out.visitMethod(Opcodes.ACC_PUBLIC, "<init>", descriptor, null, null);
            for (int slot = 0; slot <= each.getParameterCount(); slot++) {
                init.visitVarInsn(Opcodes.ALOAD, slot);
            }
            init.visitMethodInsn(Opcodes.INVOKESPECIAL, above, "<init>", descriptor, false);
            init.visitInsn(Opcodes.RETURN);
            init.visitMaxs(0, 0);
        }
        for (Method each : parent.getDeclaredMethods()) {
            if (Modifier.isAbstract(each.getModifiers()) || named.contains(each.getName())) {
                override(out, name, each);
            }
        }
        for (Method each : parent.getMethods()) {
            if (Modifier.isAbstract(each.getModifiers()) && each.getDeclaringClass() != parent) {
                override(out, name, each);
            }
        }
        return Internals.define(out.toByteArray());
    }

    private static void override(ClassWriter out, String owner, Method method) {
        MethodVisitor code = out.visitMethod(
                Opcodes.ACC_PUBLIC, method.getName(), Type.getMethodDescriptor(method), null, null);
        code.visitVarInsn(Opcodes.ALOAD, 0);
        code.visitFieldInsn(Opcodes.GETFIELD, owner, "handler", "L" + HANDLER + ";");
        code.visitLdcInsn(method.getName());
        Weaver.pushArguments(code, Type.getArgumentTypes(method), 1);
        code.visitMethodInsn(Opcodes.INVOKEINTERFACE, HANDLER, "handle",
                "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/Object;", true);
        Type result = Type.getReturnType(method);
        if (result.getSort() == Type.INT || result.getSort() == Type.BOOLEAN) {
            String box = result.getSort() == Type.INT ? "java/lang/Integer" : "java/lang/Boolean";
            code.visitTypeInsn(Opcodes.CHECKCAST, box);
            code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, box, result.getClassName() + "Value",
                    "()" + result.getDescriptor(), false);
        } else if (result.getSort() >= Type.ARRAY) {
            code.visitTypeInsn(Opcodes.CHECKCAST, result.getInternalName());
        }
        code.visitInsn(result.getOpcode(Opcodes.IRETURN));
        code.visitMaxs(0, 0);
    }
}
