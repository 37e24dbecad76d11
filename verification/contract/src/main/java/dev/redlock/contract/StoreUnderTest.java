package dev.redlock.contract;

import dev.redlock.LockClient;
import dev.redlock.spi.Capability;
import java.time.Duration;
import java.util.Set;

/** A running store, as the contract needs to see it. Closing it stops its servers. */
public interface StoreUnderTest extends AutoCloseable {

    /**
     * Returns {@code shortLease}, with which the contract runs faster, or with {@code -Dcontract.defaults=true} the
     * lease that users get.
     */
    static Duration chooseLease(Duration shortLease) {
        return Boolean.getBoolean("contract.defaults") ? Duration.ofSeconds(10) : shortLease;
    }

    /** The lease that its clients are built with. */
    Duration lease();

    /** The time between two renewals. */
    default Duration getRenewalInterval() {
        return lease().dividedBy(3);
    }

    /** The capabilities that it supports. It must refuse the others. */
    default Set<Capability> getCapabilities() {
        return Set.of(Capability.values());
    }

    /** How many cycles the bulk cases run. A store that syncs each write to disk takes fewer. */
    default int getBulkCycleCount() {
        return 10_000;
    }

    /** Builds a client. */
    LockClient connect();

    /** Builds a client with a network of its own. */
    PartitionableClient connectPartitionable();

    /** Counts the records of holders and waiters in the servers. */
    long countRecords();

    @Override
    void close();
}
