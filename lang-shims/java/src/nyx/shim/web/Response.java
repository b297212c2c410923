package nyx.shim.web;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import nyx.shim.base.Gaps;
import nyx.shim.base.Recorder;

/** Turns the bytes that a server sent into the arguments of a {@code response} record. */
final class Response {
    private static final int MOST_BODY = 256 << 10;
    private static final int STATUS_AT = "HTTP/1.1 ".length();
    private static final int FAILED = 500;
    private static final int HEX = 16;

    private Response() { }

    static Object[] arguments(byte[] sent) {
        String text = new String(sent, StandardCharsets.ISO_8859_1);
        int end = text.indexOf("\r\n\r\n");
        if (end < 0) {
            return new Object[] {"", FAILED, ""};
        }
        byte[] body = Arrays.copyOfRange(sent, end + 4, sent.length);
        int status = Integer.parseInt(text, STATUS_AT, STATUS_AT + 3, 10);
        if (text.startsWith("100", STATUS_AT)) {
            return arguments(body);
        }
        byte[] head = Arrays.copyOfRange(sent, text.indexOf('\n') + 1, end + 2);
        String lower = text.substring(0, end).toLowerCase(Locale.ROOT);
        body = lower.contains("\r\ntransfer-encoding: chunked") ? joined(body) : body;
        body = lower.contains("\r\ncontent-encoding: gzip") ? inflated(body) : body;
        if (body.length > MOST_BODY && Recorder.isMarked(
                new String(body, MOST_BODY, body.length - MOST_BODY, StandardCharsets.ISO_8859_1))) {
            Gaps.add("limit", "response body",
                    "a response holds the input past its first 256 KiB, where it is not judged",
                    "Test with less data, so that the page is shorter.");
        }
        return new Object[] {Arrays.copyOf(body, Math.min(body.length, MOST_BODY)), status, head};
    }

    private static byte[] joined(byte[] chunks) {
        String text = new String(chunks, StandardCharsets.ISO_8859_1);
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        int at = 0;
        for (int end = text.indexOf("\r\n"); end > at; end = text.indexOf("\r\n", at)) {
            int size = Math.min(Integer.parseInt(text, at, end, HEX), chunks.length - end - 2);
            body.write(chunks, end + 2, size);
            at = end + size + 4;
        }
        return body.toByteArray();
    }

    private static byte[] inflated(byte[] body) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(body))) {
            return in.readNBytes(Connection.MOST_OUTPUT);
        } catch (IOException notGzip) {
            return body;
        }
    }
}
