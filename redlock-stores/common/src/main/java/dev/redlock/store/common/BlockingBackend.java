package dev.redlock.store.common;

import dev.redlock.LockInspector.Holder;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** A store whose calls block. {@link BlockingStore} runs them on its own threads, and reports a failure as an outage. */
public interface BlockingBackend extends AutoCloseable {

    /** Returns how many attempts, reservations, releases and holder queries may be in flight at once. */
    int getMaxConcurrentCalls();

    Set<Capability> getCapabilities();

    /** Creates a claim, without I/O. It may use the listener for every event but the result of an attempt. */
    BlockingClaim createClaim(HashedClaimRequest request, Claim.Listener listener);

    List<Holder> findHolders(String keyHash) throws Exception;

    /**
     * Checks the servers, runs periodic maintenance, and returns the delay until the next call.
     *
     * @throws IllegalArgumentException if the servers reject a setting; during the start, this fails the client
     */
    Duration sendHeartbeat() throws Exception;

    /** Returns whether the heartbeats so far allow locks to be granted. */
    boolean isReady();

    @Override
    void close();
}
