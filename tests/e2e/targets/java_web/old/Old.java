import java.io.IOException;
import javax.servlet.annotation.WebServlet;
import javax.servlet.http.*;

/** Servlets of the javax edition. Only one has a mapping. */
@WebServlet({"/old", "*.do"})
public class Old extends HttpServlet {
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().print("ready");
    }

    public static class Bare extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.sendRedirect(request.getParameter("next"));
        }
    }
}
