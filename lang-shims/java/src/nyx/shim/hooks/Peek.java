package nyx.shim.hooks;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.PushbackReader;
import java.io.Reader;

/**
 * The start of what a parser is about to read. Only the first read may block, as the parser's would.
 *
 * @param seen text or bytes
 * @param whole what to give the parser in place of the source
 */
record Peek(Object seen, Object whole) {
    private static final int MOST = 256 << 10;
    private static final int STEP = 8 << 10;

    static Peek of(Object source) throws IOException {
        if (source instanceof InputStream stream) {
            return bytes(stream, MOST);
        }
        return source instanceof Reader reader ? text(reader) : new Peek(source, source);
    }

    static Peek bytes(InputStream in, int most) throws IOException {
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        byte[] part = new byte[Math.min(most, STEP)];
        InputStream rest = in;
        try {
            int size;
            do {
                size = in.read(part, 0, Math.min(part.length, most - seen.size()));
                seen.write(part, 0, Math.max(size, 0));
            } while (size > 0 && seen.size() < most && in.available() > 0);
        } catch (IOException error) {
            rest = new InputStream() {
                @Override
                public int read() throws IOException {
                    throw error;
                }
            };
        }
        PushbackInputStream whole = new PushbackInputStream(rest, seen.size() + 1);
        whole.unread(seen.toByteArray());
        return new Peek(seen.toByteArray(), whole);
    }

    private static Peek text(Reader in) throws IOException {
        StringBuilder seen = new StringBuilder();
        char[] part = new char[STEP];
        Reader rest = in;
        try {
            int size;
            do {
                size = in.read(part);
                seen.append(part, 0, Math.max(size, 0));
            } while (size > 0 && seen.length() < MOST && in.ready());
        } catch (IOException error) {
            rest = new Reader() {
                @Override
                public int read(char[] to, int at, int most) throws IOException {
                    throw error;
                }

                @Override
                public void close() throws IOException {
                    in.close();
                }
            };
        }
        PushbackReader whole = new PushbackReader(rest, seen.length() + 1);
        whole.unread(seen.toString().toCharArray());
        return new Peek(seen.toString(), whole);
    }
}
