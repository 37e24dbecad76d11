package dev.redlock.benchmarks.drivers;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A lock library and the API variant to measure.
 *
 * @param redlock false for a peer library
 * @param serverFactory starts the given number of nodes
 * @param driverFactory connects a client to the given node addresses
 */
public record LockImplementation(
        String name,
        boolean redlock,
        IntFunction<ServerGroup> serverFactory,
        Function<List<String>, LockDriver> driverFactory) {

    /** Creates an implementation that runs on Redis. */
    public LockImplementation(String name, boolean redlock, Function<List<String>, LockDriver> driverFactory) {
        this(name, redlock, ServerGroup::startRedis, driverFactory);
    }
}
