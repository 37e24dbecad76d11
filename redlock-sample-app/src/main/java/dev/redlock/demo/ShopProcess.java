package dev.redlock.demo;

import dev.redlock.sample.ShopApplication;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One instance of the sample, in its own JVM. */
record ShopProcess(String name, ServerProcess process) {
    private static final HttpClient HTTP_CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Starts the JVM without waiting for it; see {@link #awaitReady}. */
    static ShopProcess start(String name, List<String> nodeAddresses, Duration lease, Map<String, String> environment) {
        ServerProcess process = new ServerProcess("shop");
        List<String> arguments = List.of(
                "--server.port=" + process.getPort(),
                "--shop.instance=" + name,
                "--redlock.store=redis",
                "--redlock.nodes=" + String.join(",", nodeAddresses),
                "--redlock.lease=" + lease,
                "--redlock.wait-time=20s");
        List<String> jvmOptions =
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + process.getDirectory());
        process.start(JvmCommand.build(jvmOptions, ShopApplication.class, arguments), environment);
        return new ShopProcess(name, process);
    }

    /** Waits until the shop is healthy. On new Redis servers, that includes the recovery wait of one lease. */
    void awaitReady() {
        process.awaitReady(() -> sendRequest("GET", "/actuator/health").statusCode() == 200);
    }

    String getUrl() {
        return "http://" + process.getAddress();
    }

    HttpResponse<String> sendRequest(String method, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(getUrl() + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofMinutes(1))
                .build();
        return HTTP_CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
