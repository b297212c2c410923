package shop;

import jakarta.servlet.*;
import jakarta.servlet.annotation.*;
import jakarta.servlet.http.*;
import java.io.*;
import java.net.URLDecoder;
import java.nio.file.*;
import java.util.Collections;

/** Servlets that read a request in each way. Most are flawed on purpose. */
public class Shop {
    static void run(String text) throws IOException {
        new ProcessBuilder("sh", "-c", "echo " + text).start();
    }

    public static class Start implements ServletContextListener {
        public void contextInitialized(ServletContextEvent event) {
            event.getServletContext().setAttribute("open", true);
        }
    }

    public static class Notes extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            if ((Boolean) getServletContext().getAttribute("open")) {
                new File(getInitParameter("folder"), request.getParameter("name")).delete();
            }
        }
    }

    @WebServlet("/echo")
    public static class Echo extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("text/html");
            response.getWriter().print("<p>" + request.getParameter("text"));
            response.flushBuffer();
        }
    }

    @WebServlet("/cleaned")
    public static class Cleaned extends Echo { }

    @WebFilter("/cleaned")
    public static class Cleaner extends HttpFilter {
        protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            chain.doFilter(new HttpServletRequestWrapper(request) {
                public String getParameter(String name) {
                    return String.valueOf(super.getParameter(name)).replace("<", "&lt;");
                }
            }, response);
        }
    }

    @WebServlet("/forward")
    public static class Forward extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            request.getSession().setAttribute("seen", true);
            request.getRequestDispatcher("/echo").forward(request, response);
        }
    }

    @WebServlet("/cookie")
    public static class ByCookie extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            for (Cookie each : request.getCookies() == null ? new Cookie[0] : request.getCookies()) {
                if (each.getName().equals("theme")) {
                    response.sendRedirect(URLDecoder.decode(each.getValue(), "UTF-8"));
                }
            }
        }
    }

    @WebServlet("/header")
    public static class ByHeader extends HttpServlet {
        protected void doPut(HttpServletRequest request, HttpServletResponse response) throws IOException {
            run(request.getHeader("X-Job"));
        }
    }

    @WebServlet("/names")
    public static class ByName extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            for (String name : Collections.list(request.getParameterNames())) {
                if (request.getParameter(name).equals("chosen")) {
                    response.getWriter().print(name);
                }
            }
        }
    }

    @WebServlet("/query")
    public static class ByQuery extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            String query = String.valueOf(request.getQueryString());
            if (query.contains("sort=")) {
                response.getWriter().print(URLDecoder.decode(query.split("sort=")[1].split("&")[0], "UTF-8"));
            }
        }
    }

    @WebServlet("/items/*")
    public static class ByPath extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print("<p>" + request.getPathInfo());
        }
    }

    @WebServlet("/restore")
    public static class ByBody extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            try {
                new ObjectInputStream(request.getInputStream()).readObject();
            } catch (ClassNotFoundException | IOException error) {
                response.setStatus(400);
            }
        }
    }

    @WebServlet("/upload")
    @MultipartConfig
    public static class ByUpload extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            Part part = request.getPart("picture");
            part.write(Path.of("notes", part.getSubmittedFileName()).toAbsolutePath().toString());
        }
    }

    @WebServlet(urlPatterns = "/later", asyncSupported = true)
    public static class Later extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            AsyncContext later = request.startAsync();
            PrintWriter out = response.getWriter();
            later.start(() -> {
                out.print("<p>" + request.getParameter("text"));
                later.complete();
            });
        }
    }

    @WebServlet("/help")
    public static class Help extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            getServletContext().getResourceAsStream("/help/" + request.getParameter("topic"));
        }
    }

    @WebServlet("/api/*")
    public static class Switches extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            switch (request.getPathInfo()) {
                case "/jobs/start" -> run(request.getParameter("job"));
                default -> response.sendError(404);
            }
        }
    }

    static class Order {
        Order parent;
        String note;
    }

    @WebServlet("/order")
    public static class ByJson extends HttpServlet {
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            new com.google.gson.Gson().fromJson(request.getReader(), Order.class);
        }
    }

    /** Tomcat keeps a header on one line, escapes its error pages, and serves only its own folder. */
    @WebServlet("/guarded")
    public static class Guarded extends HttpServlet {
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            response.setHeader("X-Label", request.getParameter("label"));
            getServletContext().getResource("/" + request.getParameter("label"));
            if (request.getParameter("error") != null) {
                response.sendError(400, request.getParameter("error"));
            }
        }
    }
}
