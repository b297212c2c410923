package shop;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;

/** Handlers of the JDK's server. Some are flawed on purpose. */
public class Handlers {
    static void posted(HttpExchange exchange) throws IOException {
        if (exchange.getRequestMethod().equals("POST")) {
            exchange.sendResponseHeaders(200, 0); // sink
            exchange.getRequestBody().transferTo(exchange.getResponseBody());
        }
    }

    static void secured(HttpExchange exchange) throws IOException {
        String host = exchange.getRequestHeaders().getFirst("Host");
        exchange.getResponseHeaders().set("Location", "https://" + host + "/");
        exchange.sendResponseHeaders(301, -1);
    }

    static void plain(HttpExchange exchange) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "text/plain");
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(exchange.getRequestURI().getQuery().getBytes());
    }
}
