import java.net.URLEncoder;
import javax.servlet.http.HttpServletResponse;

/** The redirect cases of the conformance suite. One is flawed on purpose. */
public class Redirects {
    public static void openRedirect(String text, HttpServletResponse response) throws Exception {
        response.sendRedirect(text); // sink
    }

    public static void openRedirectSafe(String text, HttpServletResponse response) throws Exception {
        response.sendRedirect("/login?next=" + URLEncoder.encode(text, "UTF-8"));
    }
}
