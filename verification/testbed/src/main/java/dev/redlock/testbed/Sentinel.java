package dev.redlock.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/** One Redis Sentinel, with its timers shortened. */
public final class Sentinel implements AutoCloseable {
    private final ServerProcess process = new ServerProcess("sentinel");

    private Sentinel() {}

    /** Starts a Sentinel with extra lines in its configuration file. */
    public static Sentinel start(String... lines) {
        Sentinel sentinel = new Sentinel();
        List<String> file = new ArrayList<>(List.of("port " + sentinel.process.getPort(), "bind " + ReservedPort.HOST));
        file.addAll(List.of(lines));
        try {
            Files.write(sentinel.process.getDirectory().resolve("sentinel.conf"), file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sentinel.restart();
        return sentinel;
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return process.getAddress();
    }

    public ServerProcess getProcess() {
        return process;
    }

    /** Kills the Sentinel if it runs, and starts it with what it had learned. */
    public void restart() {
        process.kill();
        process.start(List.of(System.getProperty("redis.server", "redis-server"), "sentinel.conf", "--sentinel"));
        process.awaitReady(() -> {
            try {
                runCommand("DEBUG INFO-PERIOD 300 PUBLISH-PERIOD 200 ASK-PERIOD 200 TILT-PERIOD 1000");
            } catch (JedisDataException guardedOrBeforeRedis7) {
                // It is up, and only slower.
            }
            return true;
        });
    }

    /** Runs {@code SENTINEL} with these words. */
    public @Nullable Object runCommand(String words) {
        try (Connection connection = new Connection(ReservedPort.HOST, process.getPort())) {
            connection.setSoTimeout(20_000);
            connection.sendCommand(Command.SENTINEL, words.split(" "));
            return connection.getOne();
        }
    }

    /** Gives a server this name, and never acts on it or its replicas, so that a test can play the failovers. */
    public void monitorWithoutFailover(String master, RedisServer primary) {
        runCommand("MONITOR " + master + " " + ReservedPort.HOST + " " + primary.getPort() + " 99");
        runCommand("SET " + master + " rename-command SLAVEOF DISABLED rename-command REPLICAOF DISABLED");
    }

    /** One field of {@code SENTINEL MASTER}, such as {@code num-slaves}. */
    public int getMasterField(String master, String field) {
        return Integer.parseInt(
                BuilderFactory.STRING_MAP.build(runCommand("MASTER " + master)).get(field));
    }

    @Override
    public void close() {
        process.close();
    }
}
