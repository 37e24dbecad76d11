package dev.redlock.simulation;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockUnavailableException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One acquire through the public API, and its lease, as the caller observes them. All times are true times. */
final class SimAcquire {

    enum State {
        WAITING,
        BUSY,
        UNAVAILABLE,
        CANCELLED,
        GRANTED,
        CLOSED
    }

    final SimClient client;
    final AcquireSpec spec;
    final long calledAtNanos;
    State state = State.WAITING;
    long completedAtNanos;
    long token;

    /** Until when {@link Lease#isValid} would return true if the client ran no further task. */
    long validUntilNanos;

    /** Whether the lease was valid when the caller received it. After a pause, it may have expired before. */
    boolean receivedValid;

    boolean lossReported;

    /** The settings of other clients towards which assumption 3 was broken at the grant. */
    Set<ClientSettings> unknownSettings = Set.of();

    private final EventScheduler scheduler;
    private final Oracle oracle;
    private final String name;
    private final CompletableFuture<Lease> future;
    private @Nullable Lease lease;
    private Runnable completionListener = () -> {};

    SimAcquire(SimCluster cluster, SimClient client, String name, AcquireSpec spec) {
        this.scheduler = cluster.scheduler;
        this.oracle = cluster.oracle;
        this.client = client;
        this.name = name;
        this.spec = spec;
        this.calledAtNanos = scheduler.getNanos();
        scheduler.trace(() -> name + " requests " + spec);
        client.openAcquires.add(this);
        oracle.onCalled(this);
        this.future = spec.createLock(client.locks).acquireAsync(Duration.ofNanos(spec.timeoutNanos()));
        var _ = future.whenComplete(this::onCompleted);
    }

    void setCompletionListener(Runnable listener) {
        completionListener = listener;
    }

    private void onCompleted(@Nullable Lease granted, @Nullable Throwable failure) {
        completedAtNanos = scheduler.getNanos();
        try {
            if (granted == null) {
                onFailed(failure);
            } else {
                onGranted(granted);
            }
            completionListener.run();
        } catch (RuntimeException e) {
            scheduler.reportViolation("exception-type", this + " failed with " + e);
        }
    }

    private void onGranted(Lease granted) {
        state = State.GRANTED;
        lease = granted;
        token = spec.shared() ? 0 : granted.fencingToken();
        validUntilNanos = completedAtNanos + getRemainingNanos(granted);
        receivedValid = isValid();
        granted.onLost(() -> {
            lossReported = true;
            scheduler.trace(() -> name + " runs onLost");
        });
        scheduler.trace(() -> name + " HOLDS " + spec.keys() + (spec.shared() ? " shared" : " with token " + token)
                + " until " + EventScheduler.formatMillis(validUntilNanos));
        oracle.onGranted(this);
    }

    private void onFailed(@Nullable Throwable failure) {
        if (future.isCancelled() || !client.isOpen()) {
            state = State.CANCELLED;
        } else if (failure instanceof LockBusyException) {
            state = State.BUSY;
        } else if (failure instanceof LockUnavailableException) {
            state = State.UNAVAILABLE;
        } else {
            throw new IllegalStateException(failure);
        }
        client.openAcquires.remove(this);
        scheduler.trace(() -> name + " ends as " + state + (state == State.UNAVAILABLE ? ": " + failure : ""));
        oracle.onFailed(this);
    }

    private long getRemainingNanos(Lease openLease) {
        return client.loop.toTrueNanos(openLease.remaining().toNanos());
    }

    /** Only a task of the client's loop can change a lease's deadline, so this is called after each drain cycle. */
    void updateDeadline() {
        if (lease == null) {
            return;
        }
        long nowNanos = scheduler.getNanos();
        long remainingNanos = getRemainingNanos(lease);
        if (remainingNanos > 0) {
            oracle.checkDeadline(this, nowNanos + remainingNanos);
            validUntilNanos = nowNanos + remainingNanos;
        } else {
            validUntilNanos = Math.min(validUntilNanos, nowNanos);
        }
    }

    boolean isValid() {
        return validUntilNanos > scheduler.getNanos();
    }

    boolean isWaiting() {
        return state == State.WAITING;
    }

    boolean wasGranted() {
        return state == State.GRANTED || state == State.CLOSED;
    }

    void cancel() {
        future.cancel(false);
    }

    /** Closes the lease, if there is one, and then runs the continuation. */
    void close(Runnable continuation) {
        Lease openLease = lease;
        if (openLease == null) {
            continuation.run();
            return;
        }
        scheduler.trace(() -> name + " closes");
        oracle.onClosing(this);
        lease = null;
        state = State.CLOSED;
        validUntilNanos = Math.min(validUntilNanos, scheduler.getNanos());
        client.openAcquires.remove(this);
        var _ = openLease.closeAsync().thenRun(() -> client.loop.scheduleInProcess(0, continuation));
    }

    void close() {
        close(() -> {});
    }

    @Override
    public String toString() {
        return name + " (" + spec + ")";
    }
}
