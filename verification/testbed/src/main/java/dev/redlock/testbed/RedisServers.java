package dev.redlock.testbed;

import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Independent Redis servers, started side by side. */
public final class RedisServers implements AutoCloseable, Iterable<RedisServer> {
    private final List<RedisServer> servers;

    private RedisServers(int count, boolean fakeClocks, String... arguments) {
        servers = Stream.generate(() -> new RedisServer(fakeClocks, arguments))
                .limit(count)
                .toList();
        try {
            servers.forEach(RedisServer::launch);
            servers.forEach(RedisServer::awaitReady);
        } catch (RuntimeException e) {
            servers.forEach(RedisServer::close);
            throw e;
        }
    }

    /** Starts servers, each with the same extra arguments, and waits until all answer. */
    public static RedisServers start(int count, String... arguments) {
        return new RedisServers(count, false, arguments);
    }

    /** Like {@link #start}, so that {@link RedisServer#stepClock} works on each. */
    public static RedisServers startWithFakeClocks(int count, String... arguments) {
        return new RedisServers(count, true, arguments);
    }

    /** Returns a server, counting from 0. */
    public RedisServer get(int index) {
        return servers.get(index);
    }

    public List<RedisServer> getAll() {
        return servers;
    }

    public int size() {
        return servers.size();
    }

    /** Returns {@code host:port} of each server. */
    public List<String> getAddresses() {
        return servers.stream().map(RedisServer::getAddress).toList();
    }

    @Override
    public Iterator<RedisServer> iterator() {
        return servers.iterator();
    }

    @Override
    public void close() {
        servers.forEach(RedisServer::close);
    }
}
