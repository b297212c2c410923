package nyx.shim.target;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The words and numbers that a method compares each variable, field, getter or key with. It pairs a
 * constant with the value that was loaded next to it, which is how such tests are nearly always written.
 */
public class Guards extends MethodVisitor {
    private static final int LONGEST_WORD = 32;
    private static final Set<String> TESTS =
            Set.of("equals", "equalsIgnoreCase", "contains", "contentEquals");
    private static final Set<String> LOOKUPS = Set.of("get", "getOrDefault", "getProperty", "getParameter");

    /** The names of the local variables, by slot. */
    public final Map<Integer, String> locals = new HashMap<>();
    /** The methods that it calls, each as its class, then its name and descriptor. */
    public final Set<List<String>> callees = new LinkedHashSet<>();

    /** A subject is a slot or a name. */
    private final Map<Object, Set<Object>> wanted = new LinkedHashMap<>();
    private final Map<Integer, Object> copies = new HashMap<>();
    private final List<String> words = new ArrayList<>();
    private Object subject;
    private Long number;
    private boolean hashed;

    public Guards() {
        super(Opcodes.ASM9);
    }

    /** One name for a field and its getter. */
    static String key(String name) {
        boolean getter = name.length() > 3 && name.startsWith("get") && Character.isUpperCase(name.charAt(3));
        return name.substring(getter ? 3 : 0).toLowerCase(Locale.ROOT);
    }

    /**
     * Adds what it wants of each name. {@code parameters} names the slots that debug information does
     * not.
     */
    public void addTo(Map<String, List<Object>> all, Map<Integer, String> parameters) {
        wanted.forEach((each, values) -> {
            String name =
                    each instanceof String given ? given : parameters.getOrDefault(each, locals.get(each));
            if (name != null) {
                List<Object> list = all.computeIfAbsent(key(name), absent -> new ArrayList<>());
                values.stream().filter(value -> !list.contains(value)).forEach(list::add);
            }
        });
    }

    private void want(Object value) {
        if (subject != null) {
            wanted.putIfAbsent(subject, new LinkedHashSet<>());
            wanted.get(subject).add(value);
        }
    }

    @Override
    public void visitLocalVariable(String name, String descriptor, String signature, Label start, Label end,
            int slot) {
        locals.putIfAbsent(slot, name);
    }

    @Override
    public void visitVarInsn(int opcode, int slot) {
        if (opcode <= Opcodes.ALOAD) {
            subject = copies.getOrDefault(slot, slot);
        } else if (subject != null && number == null) {
            copies.putIfAbsent(slot, subject);
        }
        number = null;
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        subject = opcode == Opcodes.GETFIELD ? name : subject;
        number = null;
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= Opcodes.ICONST_M1 && opcode <= Opcodes.ICONST_5) {
            number = (long) opcode - Opcodes.ICONST_0;
        } else if (opcode == Opcodes.ARRAYLENGTH) {
            subject = null;
        }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        number = (long) operand;
    }

    @Override
    public void visitLdcInsn(Object value) {
        if (value instanceof String text && !text.isEmpty() && text.length() <= LONGEST_WORD) {
            words.add(text);
        } else if (value instanceof Number given) {
            number = given.longValue();
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean face) {
        boolean jdk = owner.startsWith("java/");
        hashed = name.equals("hashCode");
        if (!jdk) {
            callees.add(List.of(owner, name + descriptor));
        }
        if (TESTS.contains(name)) {
            for (String word : words) {
                want(word);
            }
            words.clear();
        } else if (LOOKUPS.contains(name) && !words.isEmpty() && !descriptor.startsWith("()")) {
            subject = words.remove(Math.max(words.size() - (name.equals("getOrDefault") ? 2 : 1), 0));
        } else if (descriptor.startsWith("()") && !jdk && opcode != Opcodes.INVOKESTATIC) {
            subject = name;
        } else if (name.equals("length") || name.equals("size") || name.equals("ordinal")) {
            subject = null;
        } else if (!descriptor.startsWith("()") && !name.equals("of") && !name.equals("asList")) {
            words.clear();
            subject = name.startsWith("parse") || name.startsWith("to") ? subject : null;
        }
        number = null;
    }

    @Override
    public void visitJumpInsn(int opcode, Label to) {
        boolean equality = opcode == Opcodes.IFEQ || opcode == Opcodes.IFNE || opcode == Opcodes.IF_ICMPEQ
                || opcode == Opcodes.IF_ICMPNE;
        if (number != null && opcode >= Opcodes.IFEQ && opcode <= Opcodes.IF_ICMPLE) {
            // A bound is tried from the side that the usual 1 is not on.
            want(equality ? number : number > 0 ? number + 1 : number - 1);
            want(number);
        }
        number = null;
        words.clear();
    }

    @Override
    public void visitTableSwitchInsn(int least, int most, Label otherwise, Label... cases) {
        for (int i = 0; i < cases.length && !hashed; i++) {
            want((long) least + i);
        }
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
        for (int i = 0; i < keys.length && !hashed; i++) {
            want((long) keys[i]);
        }
    }
}
