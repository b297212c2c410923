package nyx.shim.fuzz;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Shows {@link Compares} the operands of a method's tests. The tests themselves run as before. */
class CompareWeaver extends MethodVisitor {
    private static final String COMPARES = "nyx/shim/fuzz/Compares";
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String NUMBER = "[0-9]+";
    /** The watcher, the class or a star for any, then methods whose first two operands it is shown. */
    private static final List<String> ROWS = List.of(
            "equal * equals equalsIgnoreCase contentEquals compareTo compareToIgnoreCase",
            "equal java/security/MessageDigest isEqual",
            "prefix java/lang/String startsWith",
            "suffix java/lang/String endsWith",
            "part java/lang/String contains indexOf lastIndexOf",
            "part java/lang/StringBuilder indexOf lastIndexOf",
            "split java/lang/String split",
            "pattern java/lang/String matches replaceAll replaceFirst",
            "matcher java/util/regex/Pattern matcher matches split",
            "constantOf java/lang/Enum valueOf",
            "named * getElementsByTagName getAttribute hasAttribute getNamedItem",
            "named javax/xml/xpath/XPath compile evaluate",
            "among * contains containsKey get getOrDefault getProperty");
    /** The JDK's parsers throw on other text, and their own tests are not seen. */
    private static final Map<String, String> FORMATS = Map.of(
            "java/lang/Integer", NUMBER, "java/lang/Long", NUMBER, "java/lang/Short", NUMBER,
            "java/lang/Double", NUMBER, "java/lang/Float", NUMBER, "java/math/BigDecimal", NUMBER,
            "java/math/BigInteger", NUMBER,
            "java/time/LocalDate", "[12][0-9]{3}-0[1-9]-[12][0-8]",
            "java/time/Instant", "[12][0-9]{3}-0[1-9]-[12][0-8]T1[0-9](:[0-5][0-9]){2}Z",
            "java/util/UUID", "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final Map<String, String> WATCHERS = new HashMap<>();

    static {
        for (String row : ROWS) {
            String[] words = row.split(" ");
            for (int i = 2; i < words.length; i++) {
                WATCHERS.put(words[1] + "." + words[i], words[0]);
            }
        }
    }

    enum Top { CONSTANT, VERDICT, COMPUTED, OTHER }

    /** What the last instruction left on the stack. */
    protected Top top = Top.OTHER;

    CompareWeaver(MethodVisitor code) {
        super(Opcodes.ASM9, code);
    }

    private void watch(String method, String descriptor) {
        mv.visitMethodInsn(Opcodes.INVOKESTATIC, COMPARES, method, descriptor, false);
    }

    @Override
    public void visitInsn(int opcode) {
        top = opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.ICONST_5 ? Top.CONSTANT
                : opcode >= Opcodes.LCMP && opcode <= Opcodes.DCMPG ? Top.VERDICT
                : opcode >= Opcodes.IADD && opcode <= Opcodes.DREM ? Top.COMPUTED : Top.OTHER;
        // Four slots cannot be copied, so these are done by the watcher.
        if (opcode == Opcodes.LCMP) {
            watch("longs", "(JJ)I");
        } else if (opcode == Opcodes.DCMPL || opcode == Opcodes.DCMPG) {
            mv.visitInsn(opcode == Opcodes.DCMPL ? Opcodes.ICONST_M1 : Opcodes.ICONST_1);
            watch("doubles", "(DDI)I");
        } else if (opcode == Opcodes.FCMPL || opcode == Opcodes.FCMPG) {
            mv.visitInsn(Opcodes.DUP2);
            watch("floats", "(FF)V");
            mv.visitInsn(opcode);
        } else {
            mv.visitInsn(opcode);
        }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        top = Top.CONSTANT;
        super.visitIntInsn(opcode, operand);
    }

    @Override
    public void visitLdcInsn(Object value) {
        top = Top.CONSTANT;
        if (value instanceof String text) {
            Compares.addConstant(text);
        }
        super.visitLdcInsn(value);
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        top = Top.OTHER;
        super.visitVarInsn(opcode, slot);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        top = opcode == Opcodes.GETSTATIC ? Top.CONSTANT : Top.OTHER;
        super.visitFieldInsn(opcode, owner, name, descriptor);
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean face) {
        top = name.startsWith("compare") || name.endsWith("ndexOf") ? Top.VERDICT
                : descriptor.endsWith(")I") ? Top.COMPUTED : Top.OTHER;
        String watcher = WATCHERS.getOrDefault(owner + "." + name, WATCHERS.get("*." + name));
        String shape = watcher == null ? "" : shape(opcode, descriptor);
        boolean lookup = shape.equals("LL") && opcode != Opcodes.INVOKESTATIC
                && (name.equals("containsKey") && descriptor.endsWith(")Z")
                        || name.startsWith("get") && descriptor.endsWith(";"));
        if (shape.startsWith("LL") || shape.startsWith("LI") && watcher.equals("part")) {
            showOperands(watcher, shape);
        } else if (owner.equals("java/util/StringTokenizer")
                && descriptor.endsWith("String;Ljava/lang/String;)V")) {
            showOperands("tokens", "LL");
        } else if (FORMATS.containsKey(owner) && (opcode == Opcodes.INVOKESTATIC || name.equals("<init>"))
                && descriptor.matches("\\(Ljava/lang/(String|CharSequence);\\).*")) {
            mv.visitInsn(Opcodes.DUP);
            mv.visitLdcInsn(FORMATS.get(owner));
            watch("format", "(" + OBJECT + "Ljava/lang/String;)V");
        } else if (owner.equals("java/lang/String") && name.equals("hashCode")) {
            mv.visitInsn(Opcodes.DUP);
            watch("hashed", "(" + OBJECT + ")V");
        }
        if (lookup) {
            mv.visitInsn(Opcodes.DUP_X1);
        }
        super.visitMethodInsn(opcode, owner, name, descriptor, face);
        if (lookup) {
            mv.visitInsn(Opcodes.DUP_X1);
            watch("found", "(" + OBJECT + (descriptor.endsWith(";") ? OBJECT : "Z") + ")V");
        }
    }

    /** L for each operand that is an object and I for each int. Empty if any other, or over three. */
    private static String shape(int opcode, String descriptor) {
        StringBuilder shape = new StringBuilder(opcode == Opcodes.INVOKESTATIC ? "" : "L");
        for (Type each : Type.getArgumentTypes(descriptor)) {
            if (each.getSort() < Type.ARRAY && each.getSort() != Type.INT) {
                return "";
            }
            shape.append(each.getSort() == Type.INT ? 'I' : 'L');
        }
        return shape.length() > 3 ? "" : shape.toString();
    }

    private void showOperands(String watcher, String shape) {
        if (shape.length() == 2) {
            mv.visitInsn(Opcodes.DUP2);
        } else {
            mv.visitInsn(Opcodes.DUP_X2);
            mv.visitInsn(Opcodes.POP);
            mv.visitInsn(Opcodes.DUP2_X1);
        }
        watch(watcher, "(" + OBJECT + (shape.charAt(1) == 'I' ? "I" : OBJECT) + ")V");
    }
}
