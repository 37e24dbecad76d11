package dev.redlock.testbed;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.JedisPoolConfig;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.SetParams;

/**
 * Redlock as first published: {@code SET NX PX} on each node in turn, held if a majority agrees in time. It has no
 * token and no renewal, and trusts each node's memory and clock. It is the baseline of the benchmarks and the fault run.
 */
public final class BaselineRedlock implements AutoCloseable {
    private static final int POOL_SIZE = 64;
    private static final String RELEASE =
            "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0";

    private final List<JedisPool> nodes;
    private final Duration lease;

    /** A held lock, valid until this {@link System#nanoTime()}. */
    public record Grant(String key, String owner, long validUntilNanos) {}

    public BaselineRedlock(List<String> nodes, Duration lease, Duration nodeTimeout) {
        this.nodes = nodes.stream().map(node -> createPool(node, nodeTimeout)).toList();
        this.lease = lease;
    }

    public Optional<Grant> tryAcquire(String key) {
        long driftNanos = lease.toNanos() / 100 + 2_000_000;
        ThreadLocalRandom random = ThreadLocalRandom.current();
        String owner = new UUID(random.nextLong(), random.nextLong()).toString();
        Grant grant = new Grant(key, owner, System.nanoTime() + lease.toNanos() - driftNanos);
        int votes = 0;
        for (JedisPool pool : nodes) {
            try (Jedis node = pool.getResource()) {
                if (node.set(key, owner, SetParams.setParams().nx().px(lease.toMillis())) != null) {
                    votes++;
                }
            } catch (JedisException down) {
                // No vote.
            }
        }
        if (votes > nodes.size() / 2 && grant.validUntilNanos() - System.nanoTime() > 0) {
            return Optional.of(grant);
        }
        release(grant);
        return Optional.empty();
    }

    public void release(Grant grant) {
        for (JedisPool pool : nodes) {
            try (Jedis node = pool.getResource()) {
                node.eval(RELEASE, 1, grant.key(), grant.owner());
            } catch (JedisException down) {
                // The key expires.
            }
        }
    }

    @Override
    public void close() {
        nodes.forEach(JedisPool::close);
    }

    /** Waits for the key, polling at random intervals, and runs the body under it. */
    public void runLocked(String key, Runnable body) {
        Optional<Grant> grant = tryAcquire(key);
        while (grant.isEmpty()) {
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(1_000_000, 50_000_000));
            grant = tryAcquire(key);
        }
        try {
            body.run();
        } finally {
            release(grant.get());
        }
    }

    private static JedisPool createPool(String node, Duration timeout) {
        JedisPoolConfig pool = new JedisPoolConfig();
        pool.setMaxTotal(POOL_SIZE);
        pool.setMaxIdle(POOL_SIZE);
        return new JedisPool(
                pool,
                HostAndPort.from(node),
                DefaultJedisClientConfig.builder()
                        .timeoutMillis((int) timeout.toMillis())
                        .build());
    }
}
