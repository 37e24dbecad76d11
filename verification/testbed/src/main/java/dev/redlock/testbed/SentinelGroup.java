package dev.redlock.testbed;

import java.util.ArrayList;
import java.util.List;

/** A primary, two replicas, and three Sentinels that fail over after half a second. */
public final class SentinelGroup implements AutoCloseable {
    public static final String MASTER = "locks";

    private final RedisServers servers = Replication.startServers(3);
    private final List<Sentinel> sentinels = new ArrayList<>();

    private SentinelGroup() {}

    public static SentinelGroup start() {
        SentinelGroup group = new SentinelGroup();
        RedisServer primary = group.servers.get(0);
        Replication.follow(primary, group.servers.getAll().subList(1, 3));
        for (int i = 0; i < 3; i++) {
            group.sentinels.add(Sentinel.start(
                    "sentinel monitor " + MASTER + " " + ReservedPort.HOST + " " + primary.getPort() + " 2",
                    "sentinel down-after-milliseconds " + MASTER + " 500",
                    "sentinel failover-timeout " + MASTER + " 1500"));
        }
        group.awaitSettled();
        return group;
    }

    public RedisServers getServers() {
        return servers;
    }

    public List<Sentinel> getSentinels() {
        return sentinels;
    }

    /** The Sentinels' addresses. */
    public List<String> getAddresses() {
        return sentinels.stream().map(Sentinel::getAddress).toList();
    }

    /** The primary, as the last Sentinel sees it. */
    public RedisServer getPrimary() {
        int port = sentinels.get(2).getMasterField(MASTER, "port");
        return servers.getAll().stream()
                .filter(server -> server.getPort() == port)
                .findFirst()
                .orElseThrow();
    }

    /** Has the last Sentinel replace the primary, whether it is up or not. Returns when the failover has begun. */
    public void failOver() {
        Replication.waitUntil("a failover begins", () -> sentinels.get(2).runCommand("FAILOVER " + MASTER) != null);
    }

    /** Fails over until another server is the primary, because Sentinel gives up on a replica that is slow. */
    public void replacePrimary() {
        RedisServer old = getPrimary();
        Replication.waitUntil("another server is the primary", () -> {
            if (getPrimary() != old) {
                return true;
            }
            sentinels.get(2).runCommand("FAILOVER " + MASTER);
            return false;
        });
    }

    /** Waits until the Sentinels know each other and agree on a primary that both replicas follow. */
    public void awaitSettled() {
        Replication.waitUntil("the Sentinels settle", () -> {
            RedisServer primary = getPrimary();
            String replication = Replication.readInfo(primary);
            return replication.contains("role:master")
                    && replication.split("state=online", -1).length == 3
                    && sentinels.stream()
                            .allMatch(sentinel -> sentinel.getMasterField(MASTER, "port") == primary.getPort()
                                    && sentinel.getMasterField(MASTER, "num-slaves") == 2
                                    && sentinel.getMasterField(MASTER, "num-other-sentinels") == 2);
        });
    }

    @Override
    public void close() {
        sentinels.forEach(Sentinel::close);
        servers.close();
    }
}
