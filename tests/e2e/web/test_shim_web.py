"""What the Java, Ruby and PHP workers say of a request, read directly. The code is harmless."""

import contextlib

import pytest
import shim_worker
from shim_worker import WORD
from support import write_project

SINATRA = """
    require 'sinatra/base'
    class Site < Sinatra::Base
      before { halt 200, 'sign in' if params[:stop] }
      get('/page') { "#{'.' * params[:pad].to_i}#{params[:say]}" }
    end
    gate = Class.new do
      def initialize(app) = @app = app
      def call(env) = env['QUERY_STRING'] == 'stop=1' ? [200, {}, []] : @app.call(env.dup)
    end
    map('/bare') do
      use gate
      run ->(env) { [200, {}, [env['PATH_INFO']]] }
    end
    run Site
"""
SERVLETS = """
    import jakarta.servlet.*;
    import jakarta.servlet.annotation.*;
    import jakarta.servlet.http.*;
    import java.io.IOException;

    @WebServlet("/page")
    public class Page extends HttpServlet {
        protected void doGet(HttpServletRequest in, HttpServletResponse out) throws IOException {
            String pad = in.getParameter("pad");
            out.getWriter().print(".".repeat(pad == null ? 0 : Integer.parseInt(pad)));
            out.getWriter().print(in.getParameter("say"));
        }

        @WebFilter("/*")
        public static class Gate implements Filter {
            public void doFilter(ServletRequest in, ServletResponse out, FilterChain next)
                    throws IOException, ServletException {
                if (in.getParameter("stop") == null) next.doFilter(in, out);
                else in.getRequestDispatcher("/page").forward(in, out);
            }
        }
    }
"""
MAPPINGS = """
    <web-app>
      <servlet><servlet-name>a</servlet-name><servlet-class>Gone</servlet-class></servlet>
      <servlet><servlet-name>b</servlet-name><jsp-file>/WEB-INF/inner.jsp</jsp-file></servlet>
      <servlet-mapping><servlet-name>a</servlet-name><url-pattern>/a</url-pattern></servlet-mapping>
      <servlet-mapping><servlet-name>b</servlet-name><url-pattern>/b</url-pattern></servlet-mapping>
    </web-app>
"""
JAVA = {
    "Page.java": SERVLETS,
    "Broken.java": "class Broken { Absent field; }",
    "WEB-INF/web.xml": MAPPINGS,
    "WEB-INF/inner.jsp": "inner",
}
PROJECTS = {
    "java": (".", "/page", JAVA),
    "ruby": ("config.ru", "/page", {"config.ru": SINATRA}),
    "php": (
        ".",
        "/page.php",
        {"page.php": "<?php echo str_repeat('.', $_GET['pad'] ?? 0), $_GET['say'] ?? '';"},
    ),
}


@contextlib.contextmanager
def serving(language, folder, file, files):
    with shim_worker.started(language, write_project(folder, files)) as worker:
        yield worker.load(folder, file, None, app=True, classpath=[])


def get(worker, target):
    return worker.run(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n")


def gaps(message):
    return sorted((gap["kind"], gap["subject"]) for gap in message.get("gaps", []))


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield {
            name: stack.enter_context(serving(name, tmp_path_factory.mktemp(name), file, files))
            for name, (file, _, files) in PROJECTS.items()
        }


@pytest.mark.parametrize("language", PROJECTS)
def test_done_says_whether_the_handler_began(workers, language):
    worker, page = workers[language], PROJECTS[language][1]
    assert get(worker, page)["entered"] is True
    assert get(worker, "/absent")["entered"] is False
    # A script has no filters before it.
    assert get(worker, f"{page}?stop=1")["entered"] is (language == "php")


@pytest.mark.parametrize("language", PROJECTS)
def test_input_past_the_judged_part_of_a_page_is_a_gap(workers, language):
    worker, page = workers[language], PROJECTS[language][1]
    assert gaps(get(worker, f"{page}?pad=300000&say=other")) == []
    assert gaps(get(worker, f"{page}?pad=300000&say={WORD}")) == [("limit", "response body")]


def test_servlets_that_are_left_out_are_gaps_and_a_mapped_page_is_a_route(workers):
    worker = workers["java"]
    assert gaps(worker.loaded) == [("route", "Broken.java"), ("route", "Gone")]
    assert "GET /b" in [route["route"] for route in worker.loaded["routes"]]
    assert get(worker, "/b")["entered"] is True


def test_a_rack_application_without_routes_is_a_gap_and_gets_the_raw_path(workers):
    worker = workers["ruby"]
    assert gaps(worker.loaded) == [("route", "/bare/")]
    done = get(worker, "/bare/../../a")
    assert (done["entered"], done["written"][-1]["args"][0]["value"]) == (True, "/../../a")
    assert get(worker, "/bare/?stop=1")["entered"] is False


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("$_SERVER['REQUEST_URI'] === '/a' || http_response_code(404);", ["front controller"]),
        ("echo urlencode($_SERVER['REQUEST_URI']);", []),
    ],
)
def test_a_php_script_that_routes_by_itself_is_a_gap(tmp_path, code, expected):
    with serving("php", tmp_path, ".", {"index.php": f"<?php {code}"}) as worker:
        assert "GET /*" in [route["route"] for route in worker.loaded["routes"]]
        assert gaps(get(worker, "/1")) == [("route", subject) for subject in expected]
