package dev.redlock.chaos.systems;

import dev.redlock.LockClient;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** This library on Redis, with its default safety settings. */
record RedisSystem(BiFunction<Integer, Duration, Deployment> deploymentFactory, UnaryOperator<Redlock.Builder> topology)
        implements SystemUnderTest {

    RedisSystem(BiFunction<Integer, Duration, Deployment> deploymentFactory) {
        this(deploymentFactory, UnaryOperator.identity());
    }

    @Override
    public Deployment deploy(int clientCount, Duration lease) {
        return deploymentFactory.apply(clientCount, lease);
    }

    @Override
    public LockClient connect(List<String> addresses, Duration lease) {
        return topology.apply(Redlock.builder().nodes(addresses).lease(lease)).build();
    }
}
