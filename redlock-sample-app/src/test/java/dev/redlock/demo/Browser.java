package dev.redlock.demo;

import dev.redlock.testbed.ServerProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Headless Chromium, driven over its DevTools protocol, so that no driver has to match the browser's version. */
final class Browser implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ServerProcess process = new ServerProcess("chromium");
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private WebSocket socket;
    private int lastCommandId;

    /** Starts the browser without waiting for it. The system property {@code chromium} names the executable. */
    Browser() {
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("chromium", "chromium"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + process.getDirectory().resolve("profile"),
                "--remote-debugging-port=" + process.getPort(),
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        process.start(command, Map.of("TMPDIR", process.getDirectory().toString()));
    }

    void openPage(String url) throws Exception {
        if (socket == null) {
            process.awaitReady(this::tryConnect);
            sendCommand(
                    "Emulation.setDeviceMetricsOverride",
                    Map.of("width", 1180, "height", 940, "deviceScaleFactor", 1, "mobile", false));
        }
        sendCommand("Page.navigate", Map.of("url", url));
    }

    /** Returns the element's visible text, or "" if there is no such element yet. */
    String readText(String selector) throws Exception {
        return evaluateScript("document.querySelector('" + selector + "')?.innerText ?? ''");
    }

    void clickElement(String selector) throws Exception {
        evaluateScript("document.querySelector('" + selector + "').click()");
    }

    byte[] captureScreenshot() throws Exception {
        return Base64.getDecoder()
                .decode(sendCommand("Page.captureScreenshot", Map.of())
                        .get("data")
                        .asText());
    }

    @Override
    public void close() {
        process.close();
    }

    private String evaluateScript(String script) throws Exception {
        JsonNode result = sendCommand("Runtime.evaluate", Map.of("expression", script));
        if (result.has("exceptionDetails")) {
            throw new IllegalStateException(script + " threw " + result);
        }
        return result.at("/result/value").asText();
    }

    private JsonNode sendCommand(String method, Map<String, Object> parameters) throws Exception {
        int id = ++lastCommandId;
        socket.sendText(JSON.writeValueAsString(Map.of("id", id, "method", method, "params", parameters)), true)
                .join();
        JsonNode response;
        do {
            response = JSON.readTree(messages.take());
        } while (response.path("id").asInt() != id);
        if (response.has("error")) {
            throw new IllegalStateException(method + " failed: " + response);
        }
        return response.get("result");
    }

    private boolean tryConnect() throws Exception {
        for (JsonNode target : JSON.readTree(
                URI.create("http://" + process.getAddress() + "/json").toURL().openStream())) {
            if (target.get("type").asText().equals("page")) {
                socket = HttpClient.newHttpClient()
                        .newWebSocketBuilder()
                        .buildAsync(
                                URI.create(target.get("webSocketDebuggerUrl").asText()), new MessageListener())
                        .join();
                return true;
            }
        }
        return false;
    }

    private final class MessageListener implements WebSocket.Listener {
        private final StringBuilder message = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket webSocket, CharSequence fragment, boolean last) {
            message.append(fragment);
            if (last) {
                messages.add(message.toString());
                message.setLength(0);
            }
            webSocket.request(1);
            return null;
        }
    }
}
