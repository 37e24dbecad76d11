package dev.redlock.internal.client;

import dev.redlock.spi.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** One reentrant acquire. It is valid while all the granted leases that cover its keys are. */
final class ReentrantLease extends AbstractLease {
    private final List<String> keys;

    /** Only the acquiring thread adds to it, before it receives this lease. */
    private final List<RefCountedLease> parts = new ArrayList<>(1);

    /** Its monitor also guards the two flags. */
    private final List<Runnable> lossCallbacks = new ArrayList<>(0);

    private boolean closed;
    private boolean lostBeforeClose;

    ReentrantLease(EventLoop loop, List<String> keys) {
        super(loop);
        this.keys = keys;
    }

    void addPart(RefCountedLease part) {
        parts.add(part);
    }

    List<GrantedLease> getGrantedLeases() {
        List<GrantedLease> leases = new ArrayList<>(parts.size());
        for (RefCountedLease part : parts) {
            leases.add(part.lease);
        }
        return leases;
    }

    @Override
    public long fencingToken() {
        GrantedLease newest = parts.getFirst().lease;
        for (RefCountedLease part : parts) {
            if (part.lease.token > newest.token) {
                newest = part.lease;
            }
        }
        return newest.fencingToken();
    }

    @Override
    public long fencingToken(String key) {
        if (Collections.binarySearch(keys, key) >= 0) {
            for (RefCountedLease part : parts) {
                if (part.lease.coversKey(key)) {
                    return part.lease.fencingToken();
                }
            }
        }
        throw GrantedLease.createNotCoveredException(key);
    }

    @Override
    public boolean isValid() {
        return getRemainingNanos() > 0;
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(getRemainingNanos());
    }

    private long getRemainingNanos() {
        long remainingNanos = Long.MAX_VALUE;
        for (RefCountedLease part : parts) {
            remainingNanos = Math.min(remainingNanos, part.lease.getRemainingNanos());
        }
        return closeRequested ? 0 : remainingNanos;
    }

    @Override
    public void ensureValid() {
        for (RefCountedLease part : parts) {
            part.lease.ensureValid();
        }
        if (closeRequested) {
            throw GrantedLease.createInvalidException(keys, GrantedLease.REASON_CLOSED);
        }
    }

    @Override
    public void onLost(Runnable action) {
        Objects.requireNonNull(action, "action");
        AtomicBoolean started = new AtomicBoolean();
        Runnable runOnce = new Runnable() {
            @Override
            public void run() {
                if (started.compareAndSet(false, true)) {
                    action.run();
                }
            }
        };
        synchronized (lossCallbacks) {
            if (!closed) {
                lossCallbacks.add(runOnce);
                for (RefCountedLease part : parts) {
                    part.lease.onLost(runOnce);
                }
            } else if (lostBeforeClose) {
                parts.getFirst().lease.submitLossCallback(runOnce);
            }
        }
    }

    @Override
    CompletableFuture<Void> startRelease() {
        synchronized (lossCallbacks) {
            if (!closed) {
                for (RefCountedLease part : parts) {
                    lostBeforeClose |= part.lease.isLost();
                    // An outer lease may outlive any number of nested ones, so it must not keep their callbacks.
                    for (Runnable callback : lossCallbacks) {
                        part.lease.removeLossCallback(callback);
                    }
                }
                closed = true;
            }
        }
        CompletableFuture<?>[] releases = new CompletableFuture<?>[parts.size()];
        for (int i = 0; i < releases.length; i++) {
            releases[i] = parts.get(i).removeUser(this);
        }
        return CompletableFuture.allOf(releases);
    }
}
