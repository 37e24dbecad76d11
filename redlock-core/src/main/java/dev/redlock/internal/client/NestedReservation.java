package dev.redlock.internal.client;

import dev.redlock.internal.client.AcquireResult.Failure;
import dev.redlock.spi.EventLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Records the holdAtLeast of a reentrant acquire on the leases that it joins. It runs on the acquiring thread. */
record NestedReservation(EventLoop loop, LockSpec spec, WaitPolicy policy, List<GrantedLease> joinedLeases) {

    /** Returns once the store has recorded every reservation. An outage is retried until {@code deadlineNanos}. */
    void awaitRecorded(long deadlineNanos) {
        while (true) {
            for (GrantedLease lease : joinedLeases) {
                lease.ensureValid();
            }
            try {
                policy.awaitResult(requestReservations(), spec.keys());
                return;
            } catch (CompletionException e) {
                withdraw();
                awaitDelay(Math.min(ClaimDriver.POLL_INTERVAL_NANOS, deadlineNanos - loop.nanoTime()));
                if (deadlineNanos - loop.nanoTime() <= 0) {
                    throw Failure.ofException(e).toException(spec.keys());
                }
            }
        }
    }

    /** Sets each reservation back to the end that it had before. */
    void withdraw() {
        for (GrantedLease lease : joinedLeases) {
            lease.withdrawPendingReservation();
        }
    }

    private CompletableFuture<Void> requestReservations() {
        long endNanos = loop.nanoTime() + spec.holdAtLeastNanos();
        CompletableFuture<?>[] writes = new CompletableFuture<?>[joinedLeases.size()];
        for (int i = 0; i < writes.length; i++) {
            GrantedLease lease = joinedLeases.get(i);
            writes[i] = lease.getRetainUntilNanos() - endNanos >= 0
                    ? CompletableFuture.completedFuture(null)
                    : lease.requestReservation(endNanos);
        }
        return CompletableFuture.allOf(writes);
    }

    private void awaitDelay(long delayNanos) {
        if (delayNanos > 0) {
            CompletableFuture<Void> elapsed = new CompletableFuture<>();
            loop.submit(new Runnable() {
                @Override
                public void run() {
                    loop.completeAfter(delayNanos, elapsed);
                }
            });
            policy.awaitResult(elapsed, spec.keys());
        }
    }
}
