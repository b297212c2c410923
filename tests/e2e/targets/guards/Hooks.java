import java.io.IOException;
import java.net.*;
import java.net.http.*;
import java.util.List;

public class Hooks {
    static final HttpClient OPEN = HttpClient.newHttpClient();
    static final HttpClient GUARDED = HttpClient.newBuilder().proxy(new ProxySelector() {
        public List<Proxy> select(URI uri) {
            if (!uri.getHost().equals("hooks.garden.example")) throw new IllegalArgumentException("not a partner");
            return List.of(Proxy.NO_PROXY);
        }

        public void connectFailed(URI uri, SocketAddress address, IOException error) { }
    }).build();

    static void send(HttpClient client, String url) {
        client.sendAsync(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.discarding());
    }

    public static void open_forgotten(String url) {
        send(OPEN, url);
    }

    public static void safe_selector(String url) {
        send(GUARDED, url);
    }
}
