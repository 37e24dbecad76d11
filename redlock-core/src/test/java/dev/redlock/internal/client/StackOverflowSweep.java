package dev.redlock.internal.client;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import dev.redlock.LockInspector;
import dev.redlock.LockLostException;
import dev.redlock.NamedLock;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Calls each entry point of a client with every amount of free stack, from none up to enough. It runs in a new JVM, so
 * that class initialization and linkage overflow too. It uses no assertion library, which would do some of that early.
 */
final class StackOverflowSweep {
    static final String PASSED = "sweep passed";

    /** Each frame of the recursion is one step. These runs shift the steps against each other. */
    private static final int OFFSET_COUNT = 4;

    private static final int REQUIRED_SUCCESS_COUNT = 8;
    private static final int PREPARED_COUNT = 1000;
    private static final int MAX_ATTEMPT_COUNT = 20_000;

    private final LockClient client = Redlock.inMemory();

    // The overflowing frames record their results with field and array writes, which need no stack.
    private final Throwable[] failures = new Throwable[MAX_ATTEMPT_COUNT];
    private IntConsumer operation;
    private int attemptCount;
    private int successCount;

    static void main(String[] args) throws InterruptedException {
        Thread.Builder builder = args[0].equals("virtual")
                ? Thread.ofVirtual()
                : Thread.ofPlatform().daemon();
        Thread thread = builder.start(() -> new StackOverflowSweep().sweepAllOperations());
        if (!thread.join(TIMEOUT)) {
            System.out.println("The client hangs at " + Arrays.toString(thread.getStackTrace()));
        }
    }

    private void sweepAllOperations() {
        sweep("acquire", _ -> {
            try (Lease lease = client.lock("plain").acquire(TIMEOUT)) {
                lease.onLost(() -> {});
                lease.ensureValid();
            }
        });
        Lease unrelatedLease = client.lock("unrelated").acquire(TIMEOUT);
        sweepAcquires();
        sweepAsyncAcquires();
        sweepCloses();
        sweepQueries();

        // This thread is still alive, so its death cannot be what releases the reentrant leases.
        waitUntil(
                "every lease but one is released",
                () -> client.inspector().counts().held() == 1);
        long renewalCount = client.inspector().counts().renewals();
        waitUntil("a renewal", () -> client.inspector().counts().renewals() > renewalCount);
        unrelatedLease.ensureValid();
        waitUntil(
                "only one key is in use", () -> client.inspector().localLocks(2).size() == 1);

        sweep("closing the client", _ -> client.close());
        waitUntil("the close has invalidated the lease", () -> !unrelatedLease.isValid());
        System.out.println(PASSED);
    }

    private void sweepAcquires() {
        sweepAcquire("several keys", _ -> client.lock(List.of("a", "b")).fair().shared());
        sweepAcquire("holdAtLeast", _ -> client.lock("reserved").holdAtLeast(Duration.ofNanos(1)));
        sweepAcquire("reentrant", _ -> client.lock("reentrant").reentrant());
        try (Lease outer = client.lock("outer").reentrant().acquire(TIMEOUT)) {
            sweepAcquire("nested", _ -> client.lock("outer").reentrant());
            sweepAcquire(
                    "nested holdAtLeast",
                    _ -> client.lock(List.of("outer", "inner")).reentrant().holdAtLeast(Duration.ofNanos(1)));
            sweep("busy", _ -> client.lock("outer").tryAcquire().ifPresent(Lease::close));
            outer.ensureValid();
        }
        sweep("Lock", _ -> {
            Lock lock = client.lock("java").asJavaLock();
            lock.lock();
            try {
                lock.newCondition();
            } catch (UnsupportedOperationException expected) {
                // Any call can overflow between lock and unlock.
            } finally {
                lock.unlock();
            }
        });
    }

    private void sweepAcquire(String name, IntFunction<NamedLock> lockFactory) {
        sweep(name, index -> {
            try (Lease lease = lockFactory.apply(index).acquire(TIMEOUT)) {
                lease.onLost(() -> {});
                lease.ensureValid();
            }
        });
    }

    private void sweepAsyncAcquires() {
        NamedLock sharedLock = client.lock("async").shared();
        CompletableFuture<?>[] futures = new CompletableFuture<?>[MAX_ATTEMPT_COUNT];
        sweep("acquireAsync", index -> futures[index] = sharedLock.acquireAsync(TIMEOUT));
        closeResults(Arrays.asList(futures));

        NamedLock contendedLock = client.lock("cancelled");
        List<CompletableFuture<?>> waits = new ArrayList<>();
        try (Lease _ = contendedLock.acquire(TIMEOUT)) {
            for (int i = 0; i < PREPARED_COUNT; i++) {
                waits.add(contendedLock.acquireAsync(TIMEOUT));
            }
            sweep("cancel", index -> waits.get(index % PREPARED_COUNT).cancel(false));
        }
        closeResults(waits);
    }

    private static void closeResults(List<CompletableFuture<?>> futures) {
        for (CompletableFuture<?> future : futures) {
            if (future != null && !future.isCancelled()) {
                ((Lease) future.join()).close();
            }
        }
    }

    private void sweepCloses() {
        for (boolean reentrant : new boolean[] {false, true}) {
            for (boolean async : new boolean[] {false, true}) {
                String name = (reentrant ? "reentrant " : "") + (async ? "closeAsync" : "close");
                Lease[] leases = IntStream.range(0, PREPARED_COUNT)
                        .mapToObj(index -> client.lock(name + index))
                        .map(lock -> (reentrant ? lock.reentrant() : lock).acquire(TIMEOUT))
                        .toArray(Lease[]::new);
                sweep(name, index -> {
                    if (async) {
                        var _ = leases[index % PREPARED_COUNT].closeAsync();
                    } else {
                        leases[index % PREPARED_COUNT].close();
                    }
                });
                for (int index = 0; index < PREPARED_COUNT; index++) {
                    if (index >= attemptCount || (failures[index] != null && !isThrownInsideClose(failures[index]))) {
                        leases[index].close();
                    }
                }
            }
        }
    }

    /** If the call of close itself overflowed, none of the client's code ran, and the lease is rightly still open. */
    private static boolean isThrownInsideClose(Throwable failure) {
        return Arrays.stream(failure.getStackTrace())
                .skip(1)
                .anyMatch(frame -> frame.getMethodName().startsWith("close"));
    }

    private void sweepQueries() {
        Lease lostLease = client.lock("lost").holdAtMost(Duration.ofNanos(1)).acquire(TIMEOUT);
        sweep("a lost lease", _ -> {
            lostLease.onLost(() -> {});
            lostLease.remaining();
            try {
                lostLease.ensureValid();
            } catch (LockLostException expected) {
                // Building its message is part of the sweep.
            }
        });
        CountDownLatch callbackRan = new CountDownLatch(1);
        lostLease.onLost(callbackRan::countDown);
        waitUntil("a loss callback runs", () -> callbackRan.getCount() == 0);

        LockInspector inspector = client.inspector();
        sweep("store", _ -> inspector.store());
        sweep("localLocks", _ -> inspector.localLocks(1));
        sweep("holders", _ -> inspector.holders("unrelated"));
    }

    /** Runs the operation with more and more free stack, until it has succeeded several times in a row. */
    private void sweep(String name, IntConsumer sweptOperation) {
        operation = sweptOperation;
        attemptCount = 0;
        Arrays.fill(failures, null);
        for (int offset = 0; offset < OFFSET_COUNT; offset++) {
            successCount = 0;
            shiftStack(offset, 0);
            if (successCount < REQUIRED_SUCCESS_COUNT) {
                throw new AssertionError(name + " no longer succeeds", failures[attemptCount - 1]);
            }
        }
        int overflowCount = 0;
        for (Throwable failure : failures) {
            if (failure != null) {
                checkCausedByOverflow(name, failure);
                overflowCount++;
            }
        }
        if (overflowCount == 0) {
            throw new AssertionError(name + " never overflowed");
        }
        System.out.println(name + ": " + overflowCount + " overflows");
    }

    /** The JDK wraps an overflow that happens while it links a call site. */
    private static void checkCausedByOverflow(String name, Throwable failure) {
        for (Throwable cause = failure; !(cause instanceof StackOverflowError); cause = cause.getCause()) {
            if (cause == null) {
                throw new AssertionError(name + " failed for another reason", failure);
            }
        }
    }

    /** Its frame differs in size from that of {@link #recurse}. */
    private long shiftStack(int frameCount, long padding) {
        if (frameCount == 0) {
            recurse();
            return padding;
        }
        return shiftStack(frameCount - 1, padding + 1) * padding;
    }

    @SuppressWarnings("InfiniteRecursion") // It ends with the overflow that this test needs.
    private void recurse() {
        try {
            recurse();
        } catch (StackOverflowError expected) {
            // This is the deepest frame.
        }
        if (successCount < REQUIRED_SUCCESS_COUNT && attemptCount < MAX_ATTEMPT_COUNT) {
            int index = attemptCount++;
            try {
                operation.accept(index);
                successCount++;
            } catch (Throwable failure) {
                failures[index] = failure;
                successCount = 0;
            }
        }
    }

    private void waitUntil(String description, BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + TIMEOUT.toNanos() / 3;
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new AssertionError("Timed out until " + description + ": "
                        + client.inspector().localLocks(10));
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }
}
