package nyx.shim.load;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;

/** What javac made, as the body that the runner keeps from one worker of a target for the next. */
public final class Compiled {
    private static final int MOST_BYTES = 48 << 20;

    /** The body of {@code load}. */
    public static byte[] given;
    private static byte[] packed = new byte[0];

    private Compiled() { }

    /** The body of {@code loaded}. */
    public static byte[] take() {
        byte[] body = packed;
        packed = null;
        given = null;
        return body;
    }

    /** Call it before any of the target's code has run. Sandboxes differ in where the project is. */
    public static void pack() throws IOException {
        List<File> files =
                given.length > 0 ? List.of() : Sources.below(new File(Sources.output()), ".class");
        if (files.isEmpty()) {
            return;
        }
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(all);
        out.writeInt(Sources.ROOTS.size());
        for (File root : Sources.ROOTS) {
            boolean inside = root.toPath().startsWith(Sources.project.toPath());
            out.writeUTF((inside ? Sources.project.toPath().relativize(root.toPath()) : root).toString());
        }
        for (File file : files) {
            byte[] bytes = Files.readAllBytes(file.toPath());
            out.writeUTF(file.getPath().substring(Sources.output().length()));
            out.writeInt(bytes.length);
            out.write(bytes);
        }
        packed = all.size() <= MOST_BYTES ? all.toByteArray() : packed;
    }

    /** Puts the classes where javac would. False if there are none. */
    public static boolean unpack() throws IOException {
        if (given.length == 0) {
            return false;
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(given));
        Sources.ROOTS.clear();
        for (int left = in.readInt(); left > 0; left--) {
            Sources.ROOTS.add(Sources.project.toPath().resolve(in.readUTF()).toFile());
        }
        while (in.available() > 0) {
            File file = new File(Sources.output(), in.readUTF());
            file.getParentFile().mkdirs();
            try (OutputStream out = new FileOutputStream(file)) {
                out.write(in.readNBytes(in.readInt()));
            }
        }
        return true;
    }
}
