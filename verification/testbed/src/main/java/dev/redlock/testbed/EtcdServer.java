package dev.redlock.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A member of an etcd cluster that never waits for the disk. Its shortest lease is one second. */
public final class EtcdServer implements ClusterMember {
    private final ServerProcess process = new ServerProcess("etcd");
    private final ReservedPort peerPort = ReservedPort.reserve();
    /** Plain HTTP, even if clients need TLS. */
    private final ReservedPort metricsPort = ReservedPort.reserve();

    private final List<String> command = new ArrayList<>();

    private EtcdServer() {}

    /** Starts a cluster of one, with extra arguments. Given {@code --cert-file}, it serves clients over TLS. */
    public static EtcdServer start(String... arguments) {
        return startCluster(1, arguments).getFirst();
    }

    /** Starts the members, and waits until all have a leader. */
    public static List<EtcdServer> startCluster(int size, String... arguments) {
        List<EtcdServer> members = Stream.generate(EtcdServer::new).limit(size).toList();
        String cluster = members.stream()
                .map(member -> member.getName() + "=" + member.getPeerUrl())
                .collect(Collectors.joining(","));
        members.forEach(member -> member.launch(cluster, List.of(arguments)));
        members.forEach(EtcdServer::awaitReady);
        return members;
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return process.getAddress();
    }

    @Override
    public ServerProcess getProcess() {
        return process;
    }

    @Override
    public boolean isLeader() {
        return reportsMetric("etcd_server_is_leader 1");
    }

    @Override
    public void awaitReady() {
        process.awaitReady(() -> reportsMetric("etcd_server_has_leader 1"));
    }

    @Override
    public void restart() {
        process.kill();
        process.start(command);
    }

    @Override
    public void close() {
        process.close();
        peerPort.close();
        metricsPort.close();
    }

    private void launch(String cluster, List<String> arguments) {
        String clientUrl = (arguments.contains("--cert-file") ? "https://" : "http://") + getAddress();
        command.addAll(List.of(
                "etcd",
                "--name=" + getName(),
                "--data-dir=data",
                "--listen-client-urls=" + clientUrl,
                "--advertise-client-urls=" + clientUrl,
                "--listen-peer-urls=" + getPeerUrl(),
                "--initial-advertise-peer-urls=" + getPeerUrl(),
                "--listen-metrics-urls=http://" + metricsPort.getAddress(),
                "--initial-cluster=" + cluster,
                "--heartbeat-interval=50",
                "--election-timeout=500",
                "--unsafe-no-fsync"));
        command.addAll(arguments);
        process.start(command);
    }

    private boolean reportsMetric(String metric) {
        try {
            URLConnection connection = URI.create("http://" + metricsPort.getAddress() + "/metrics")
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout(1000);
            try (InputStream metrics = connection.getInputStream()) {
                return new String(metrics.readAllBytes(), UTF_8).lines().anyMatch(metric::equals);
            }
        } catch (IOException down) {
            return false;
        }
    }

    private String getName() {
        return "member" + process.getPort();
    }

    private String getPeerUrl() {
        return "http://" + peerPort.getAddress();
    }
}
