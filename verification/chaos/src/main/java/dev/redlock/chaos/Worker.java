package dev.redlock.chaos;

import dev.redlock.Lease;
import dev.redlock.LockBusyException;
import dev.redlock.LockClient;
import dev.redlock.LockLostException;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import dev.redlock.chaos.history.LockVariant;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One thread of a client: it locks, reads the register, waits, writes one more and unlocks. */
final class Worker {
    private final LockClient locks;
    private final LockVariant variant;
    private final RecorderClient recorder;
    private final Random random;
    private final long leaseNanos;
    private final long pauseNanos;

    Worker(
            LockClient locks,
            LockVariant variant,
            RecorderClient recorder,
            Random random,
            Duration lease,
            Duration pause) {
        this.locks = locks;
        this.variant = variant;
        this.recorder = recorder;
        this.random = random;
        this.leaseNanos = lease.toNanos();
        this.pauseNanos = pause.toNanos();
    }

    /** Threads in each client. */
    static int getThreadCount(LockVariant variant) {
        return switch (variant) {
            case HAND_OFF -> 3;
            case FAIR, SHARED -> 2;
            default -> 1;
        };
    }

    static List<String> getKeys(LockVariant variant) {
        return switch (variant) {
            case SEVERAL_KEYS -> List.of("multi-a", "multi-b", "multi-c");
            case WRITER -> getKeys(LockVariant.SHARED);
            default -> List.of(variant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
        };
    }

    void runUntil(BooleanSupplier stopRequested, String name) throws IOException, InterruptedException {
        for (long number = 1; !stopRequested.getAsBoolean(); number++) {
            runCycle(name + "/" + number);
            TimeUnit.NANOSECONDS.sleep(random.nextLong(2 * pauseNanos + 1));
        }
    }

    private void runCycle(String attempt) throws IOException, InterruptedException {
        List<String> keys = new ArrayList<>(getKeys(variant));
        Collections.shuffle(keys, random);
        keys = keys.subList(0, 1 + random.nextInt(keys.size()));
        recorder.report(Event.now(Tag.REQUEST, attempt, variant, String.join(",", keys)));
        Optional<Lease> held;
        String reason = "busy or cancelled";
        try {
            held = acquire(keys.size() == 1 ? locks.lock(keys.getFirst()) : locks.lock(keys));
        } catch (LockBusyException | LockUnavailableException e) {
            held = Optional.empty();
            reason = e.toString();
        }
        if (held.isEmpty()) {
            recorder.report(Event.now(Tag.FAILED, attempt, reason));
            return;
        }
        updateRegister(attempt, held.get(), variant == LockVariant.SHARED ? List.of() : keys);
        recorder.report(Event.now(Tag.RELEASE, attempt));
        if (variant == LockVariant.ASYNC) {
            held.get().closeAsync().join();
        } else {
            held.get().close();
        }
    }

    private Optional<Lease> acquire(NamedLock lock) {
        Duration wait = Duration.ofNanos(LockVariant.WAIT_LEASES * leaseNanos);
        Duration hold = Duration.ofNanos(leaseNanos / 2);
        return switch (variant) {
            case FAIR -> Optional.of(lock.fair().acquire(wait));
            case SHARED -> Optional.of(lock.shared().acquire(wait));
            // With no wait, the request time is a close lower bound on the time of the grant.
            case HOLD_AT_LEAST -> lock.holdAtLeast(hold).tryAcquire();
            case HOLD_AT_MOST -> Optional.of(lock.holdAtMost(hold).acquire(wait));
            case REENTRANT -> Optional.of(acquireTwice(lock, wait));
            case ASYNC -> awaitOrCancel(lock.acquireAsync(wait));
            default -> Optional.of(lock.acquire(wait));
        };
    }

    private static Lease acquireTwice(NamedLock lock, Duration wait) {
        Lease outer = lock.reentrant().acquire(wait);
        Lock inner = lock.asJavaLock();
        try {
            if (!inner.tryLock()) {
                throw new IllegalStateException("The holder could not lock again");
            }
            inner.unlock();
        } catch (LockLostException e) {
            if (outer.isValid()) {
                throw e;
            }
        }
        return outer;
    }

    private Optional<Lease> awaitOrCancel(CompletableFuture<Lease> future) {
        if (random.nextInt(3) == 0) {
            // About one round trip, to race with the grant.
            LockSupport.parkNanos(random.nextLong(2_000_000));
            if (future.cancel(false)) {
                return Optional.empty();
            }
        }
        try {
            return Optional.of(future.join());
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Writes without checking the lease first, as a paused process does: the fencing token must prevent the lost update. */
    private void updateRegister(String attempt, Lease held, List<String> keysToWrite)
            throws IOException, InterruptedException {
        long token = keysToWrite.isEmpty() ? 0 : held.fencingToken();
        reportValidity(attempt, held, token);
        Map<String, Long> values = new LinkedHashMap<>();
        for (String key : keysToWrite) {
            values.put(key, recorder.read(attempt, key, token));
        }
        long endNanos = System.nanoTime() + chooseHoldNanos();
        for (long remainingNanos = endNanos - System.nanoTime();
                remainingNanos > 0;
                remainingNanos = endNanos - System.nanoTime()) {
            TimeUnit.NANOSECONDS.sleep(Math.min(remainingNanos, leaseNanos / 8));
            reportValidity(attempt, held, token);
        }
        for (Map.Entry<String, Long> read : values.entrySet()) {
            if (read.getValue() != Register.REFUSED) {
                recorder.write(attempt, read.getKey(), token, read.getValue() + 1);
            }
        }
    }

    /** The clock is read first, so a pause in here can only make the reported promise shorter than the real one. */
    private void reportValidity(String attempt, Lease held, long token) throws IOException {
        long nowNanos = System.nanoTime();
        long remainingNanos = held.remaining().toNanos();
        if (remainingNanos > 0 || held.isValid()) {
            recorder.report(Event.at(nowNanos, Tag.VALID, attempt, token, nowNanos + remainingNanos));
        }
    }

    private long chooseHoldNanos() {
        long shortNanos = leaseNanos / 30;
        long maxNanos = switch (variant) {
            case EXCLUSIVE -> random.nextInt(3) == 0 ? 2 * leaseNanos : shortNanos;
            case HOLD_AT_MOST -> leaseNanos;
            case FAIR -> leaseNanos / 4;
            case SEVERAL_KEYS, ASYNC -> random.nextInt(8) == 0 ? leaseNanos / 2 : shortNanos;
            default -> shortNanos;
        };
        return random.nextLong(maxNanos);
    }
}
