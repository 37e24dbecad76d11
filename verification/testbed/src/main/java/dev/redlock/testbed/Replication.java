package dev.redlock.testbed;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** Reads and changes which Redis server follows which. */
public final class Replication {
    private Replication() {}

    /** Starts independent servers that sync without the usual delay of five seconds. */
    public static RedisServers startServers(int count, String... arguments) {
        return RedisServers.start(
                count,
                Stream.concat(Stream.of("--repl-diskless-sync-delay", "0"), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    /** Returns once the replicas have synced. */
    public static void follow(RedisServer primary, List<RedisServer> replicas) {
        replicas.forEach(replica -> replica.call(redis -> redis.replicaof(ReservedPort.HOST, primary.getPort())));
        replicas.forEach(replica -> awaitFollowing(primary, replica));
    }

    /** Makes a replica a primary, and tells no one. */
    public static void promote(RedisServer replica) {
        replica.call(Jedis::replicaofNoOne);
    }

    public static boolean isPrimary(RedisServer server) {
        return readInfo(server).contains("role:master");
    }

    public static void awaitFollowing(RedisServer primary, RedisServer replica) {
        waitUntil(
                replica + " follows " + primary,
                () -> readInfo(primary).contains("port=" + replica.getPort() + ",state=online")
                        && readInfo(replica).contains("master_link_status:up"));
    }

    public static void awaitPromotion(List<RedisServer> replicas) {
        waitUntil("a replica is promoted", () -> replicas.stream().anyMatch(Replication::isPrimary));
    }

    static String readInfo(RedisServer server) {
        return server.call(redis -> redis.info("replication"));
    }

    /** An exception counts as false. */
    static void waitUntil(String what, Callable<Boolean> condition) {
        await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(90))
                .ignoreExceptions()
                .until(condition);
    }
}
