package dev.redlock.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.ObjectMapper;

/** Serves the live page on loopback. It runs in the demo's JVM, because the page can pause a shop's. */
final class LivePageServer {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern NODE_ACTION = Pattern.compile("POST /nodes/([1-5])/(kill|freeze|thaw|restart)");
    private static final Pattern LOOPBACK_HOST = Pattern.compile("(127\\.0\\.0\\.1|localhost):\\d+");
    private static final Map<String, String> CONTENT_TYPES =
            Map.of("/index.html", "text/html", "/page.css", "text/css", "/page.js", "text/javascript");

    private final DemoController controller;

    private record Response(int status, String contentType, String body) {
        Response(int status, String text) {
            this(status, "text/plain", text);
        }
    }

    private LivePageServer(DemoController controller) {
        this.controller = controller;
    }

    /** Starts the server and returns the page's URL. */
    static String start(DemoController controller) throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", new LivePageServer(controller)::handleRequest);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    private void handleRequest(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = isSameOrigin(exchange)
                    ? routeRequest(
                            exchange.getRequestMethod(),
                            exchange.getRequestURI().getPath())
                    : new Response(
                            403, "Host must be a loopback address, and Origin must match it unless the method is GET.");
            byte[] body = response.body().getBytes(UTF_8);
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", response.contentType() + "; charset=utf-8");
            headers.set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'");
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            exchange.sendResponseHeaders(response.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    /** The Host check prevents DNS rebinding, and the Origin check prevents cross-site request forgery. */
    private static boolean isSameOrigin(HttpExchange exchange) {
        Headers headers = exchange.getRequestHeaders();
        String host = String.valueOf(headers.getFirst("Host"));
        return LOOPBACK_HOST.matcher(host).matches()
                && (exchange.getRequestMethod().equals("GET") || ("http://" + host).equals(headers.getFirst("Origin")));
    }

    private Response routeRequest(String method, String path) throws IOException {
        String file = path.equals("/") ? "/index.html" : path;
        String contentType = CONTENT_TYPES.get(file);
        if (method.equals("GET") && contentType != null) {
            return new Response(200, contentType, new ClassPathResource("demo" + file).getContentAsString(UTF_8));
        }
        String request = method + " " + path;
        Matcher nodeAction = NODE_ACTION.matcher(request);
        try {
            if (request.equals("GET /state")) {
                return new Response(200, "application/json", JSON.writeValueAsString(controller.readState()));
            } else if (request.equals("POST /holder/pause")) {
                controller.pauseHolder();
            } else if (nodeAction.matches()) {
                controller.applyNodeAction(Integer.parseInt(nodeAction.group(1)) - 1, nodeAction.group(2));
            } else {
                return new Response(404, "Not found.");
            }
            return new Response(200, "Done.");
        } catch (IllegalStateException e) {
            return new Response(
                    409, String.valueOf(e.getMessage()).lines().findFirst().orElse("The action failed."));
        }
    }
}
