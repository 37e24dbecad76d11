package dev.redlock.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.exceptions.JedisAccessControlException;

/**
 * One Redis server without persistence. The system property {@code redis.server} names the program; the default is
 * {@code redis-server} on the PATH.
 */
public final class RedisServer implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 20_000;

    private final ServerProcess process = new ServerProcess("redis");
    private final List<String> arguments;
    private final @Nullable FakeClock clock;

    RedisServer(boolean fakeClock, String... arguments) {
        this.arguments = List.of(arguments);
        clock = fakeClock ? new FakeClock(process.getDirectory()) : null;
    }

    /** Starts a server with extra arguments, such as {@code "--maxmemory", "1mb"}, and waits until it answers. */
    public static RedisServer start(String... arguments) {
        return RedisServers.start(1, arguments).get(0);
    }

    /** Like {@link #start}, under libfaketime, so that {@link #stepClock} works. Such a server is slower. */
    public static RedisServer startWithFakeClock(String... arguments) {
        return RedisServers.startWithFakeClocks(1, arguments).get(0);
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return process.getAddress();
    }

    public int getPort() {
        return process.getPort();
    }

    public ServerProcess getProcess() {
        return process;
    }

    /** Opens a connection, which the caller closes. It logs in if the server was given {@code --requirepass}. */
    public Jedis connect() {
        DefaultJedisClientConfig.Builder config =
                DefaultJedisClientConfig.builder().protocol(RedisProtocol.RESP2).timeoutMillis(TIMEOUT_MILLIS);
        int password = arguments.indexOf("--requirepass");
        if (password >= 0) {
            config.password(arguments.get(password + 1));
        }
        return new Jedis(new HostAndPort(ReservedPort.HOST, getPort()), config.build());
    }

    /** Runs commands on a connection of their own: {@code server.call(redis -> redis.get("key"))}. */
    public <T extends @Nullable Object> T call(Function<Jedis, T> commands) {
        try (Jedis redis = connect()) {
            return commands.apply(redis);
        }
    }

    public void kill() {
        process.kill();
    }

    /** Kills the server if it runs, and starts it on the same port with no data. */
    public void restartEmpty() {
        restart(null);
    }

    /** Returns the data as it is now, for {@link #restartFrom}. */
    public byte[] createSnapshot() {
        call(Jedis::save);
        try {
            return Files.readAllBytes(getDumpFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills the server if it runs, and starts it on the same port with the data of a {@link #createSnapshot}. */
    public void restartFrom(byte[] snapshot) {
        restart(snapshot);
    }

    public void flush() {
        call(Jedis::flushAll);
    }

    public void freeze() {
        process.freeze();
    }

    public void thaw() {
        process.thaw();
    }

    /** Moves the wall clock, backwards if the step is negative. Steps add up, and outlast restarts. */
    public void stepClock(Duration step) {
        if (clock == null) {
            throw new IllegalStateException("Start the server with a fake clock to step it");
        }
        clock.step(step);
    }

    @Override
    public void close() {
        process.close();
    }

    @Override
    public String toString() {
        return process.toString();
    }

    void launch() {
        List<String> command = new ArrayList<>();
        command.add(System.getProperty("redis.server", "redis-server"));
        command.addAll(List.of("--port", "" + getPort(), "--bind", ReservedPort.HOST, "--save", ""));
        command.addAll(arguments);
        process.start(command, clock == null ? Map.of() : clock.getEnvironment());
    }

    void awaitReady() {
        process.awaitReady(() -> {
            try {
                return call(Jedis::ping).equals("PONG");
            } catch (JedisAccessControlException requiresLogin) {
                return true;
            }
        });
        if (clock != null && process.readLog().contains("cannot be preloaded")) {
            throw new IllegalStateException("Install libfaketime, or set faketime.library:\n" + process.readLog());
        }
    }

    private void restart(byte @Nullable [] snapshot) {
        kill();
        try {
            Files.deleteIfExists(getDumpFile());
            if (snapshot != null) {
                Files.write(getDumpFile(), snapshot);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        launch();
        awaitReady();
    }

    private Path getDumpFile() {
        return process.getDirectory().resolve("dump.rdb");
    }
}
