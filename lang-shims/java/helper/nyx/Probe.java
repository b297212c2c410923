package nyx;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.StringJoiner;
import java.util.function.BiConsumer;

/** Hand-placed probes for nyx-dyn. Copy this file into a project: outside a run it does nothing. */
public final class Probe {
    private static final int MOST_FRAMES = 32;
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPES = "\"\\bfnrt";

    private static volatile BiConsumer<String, Object[]> writer;

    private record Bytes(byte[] data) { }

    private Probe() { }

    /** Records that the sink {@code callee} is about to be called with {@code args}. */
    public static void __nyx_probe(String callee, Object... args) {
        Object[] values = args == null ? new Object[] {null} : args;
        if (writer != null) {
            writer.accept(callee, values);
            return;
        }
        String path = System.getenv("NYX_PROBE_PATH");
        if (path == null || path.isEmpty()) {
            return;
        }
        String id = System.getenv().getOrDefault("NYX_PAYLOAD_ID", "");
        try (FileOutputStream out = new FileOutputStream(path, true)) {
            out.write(line(callee, values, id, ",\"stack\":" + callers()));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** An argument that is recorded as Bytes even if it is valid UTF-8. */
    public static Object bytes(byte[] data) {
        return new Bytes(data.clone());
    }

    /** For the worker: sends every probe to {@code to}. */
    public static void redirect(BiConsumer<String, Object[]> to) {
        writer = to;
    }

    /** One record. {@code fields} is JSON text, each member after a comma. */
    public static byte[] line(String callee, Object[] args, String id, String fields) {
        StringJoiner list = new StringJoiner(",", "[", "]");
        for (Object each : args) {
            list.add(argument(each));
        }
        Instant now = Instant.now();
        long nanos = now.getEpochSecond() * 1_000_000_000L + now.getNano();
        String text = "{\"sink_callee\":" + quote(callee) + ",\"args\":" + list
                + ",\"captured_at_ns\":" + nanos + ",\"payload_id\":" + quote(id) + fields + "}\n";
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** One argument object. */
    public static String argument(Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short
                || value instanceof Byte) {
            return "{\"kind\":\"Int\",\"value\":" + value + "}";
        }
        if (value instanceof Bytes bytes) {
            StringJoiner list = new StringJoiner(",", "{\"kind\":\"Bytes\",\"value\":[", "]}");
            for (byte each : bytes.data()) {
                list.add(Integer.toString(Byte.toUnsignedInt(each)));
            }
            return list.toString();
        }
        if (value instanceof byte[] data) {
            try {
                return argument(StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(data)));
            } catch (CharacterCodingException notText) {
                return argument(new Bytes(data));
            }
        }
        return "{\"kind\":\"String\",\"value\":" + quote(String.valueOf(value)) + "}";
    }

    /** {@code text} as a JSON string. */
    public static String quote(String text) {
        StringBuilder out = new StringBuilder(text.length() + 2).append('"');
        for (int at = 0; at < text.length();) {
            int point = text.codePointAt(at);
            at += Character.charCount(point);
            int escape = ESCAPED.indexOf(point);
            if (escape >= 0) {
                out.append('\\').append(ESCAPES.charAt(escape));
            } else if (point < ' ' || Character.getType(point) == Character.SURROGATE) {
                out.append("\\u").append(Integer.toHexString(0x10000 | point), 1, 5);
            } else {
                out.appendCodePoint(point);
            }
        }
        return out.append('"').toString();
    }

    /** The callers whose source lies where Java projects usually keep it. */
    private static String callers() {
        StringJoiner list = new StringJoiner(",", "[", "]");
        StackTraceElement[] stack = new Throwable().getStackTrace();
        for (int i = 2; i < Math.min(stack.length, MOST_FRAMES + 2); i++) {
            String name = stack[i].getClassName();
            String folder = name.substring(0, name.lastIndexOf('.') + 1).replace('.', '/');
            for (String root : new String[] {"", "src/main/java/", "src/test/java/", "src/"}) {
                File file = new File(root + folder + stack[i].getFileName());
                if (file.isFile()) {
                    list.add("[" + quote(file.getAbsolutePath()) + ","
                            + Math.max(stack[i].getLineNumber(), 0) + ","
                            + quote(stack[i].getMethodName()) + "]");
                    break;
                }
            }
        }
        return list.toString();
    }
}
