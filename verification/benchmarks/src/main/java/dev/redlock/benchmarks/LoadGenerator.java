package dev.redlock.benchmarks;

import dev.redlock.benchmarks.drivers.LockDriver;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.AtomicHistogram;
import org.jspecify.annotations.Nullable;

/** Runs the workload of a case for one iteration. */
final class LoadGenerator {
    private static final Duration RAMP_UP_TIME = Duration.ofMillis(100);
    private static final Duration CYCLE_TIMEOUT = Duration.ofMinutes(2);
    private static final AtomicLong NEXT_UNUSED_KEY_INDEX = new AtomicLong();

    private final BenchmarkFixture fixture;
    private final Workload workload;
    private final AtomicIntegerArray holderCounts;
    private final AtomicHistogram cycleNanos = new AtomicHistogram(2 * CYCLE_TIMEOUT.toNanos(), 3);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final CompletableFuture<Void> startSignal = new CompletableFuture<>();
    private volatile Phase phase = Phase.RAMP_UP;

    private enum Phase {
        RAMP_UP,
        MEASURING,
        STOPPING
    }

    private LoadGenerator(BenchmarkFixture fixture) {
        this.fixture = fixture;
        workload = fixture.benchmarkCase.workload();
        holderCounts = new AtomicIntegerArray(workload.keys().contendedKeyCount);
    }

    /** Throws IllegalStateException if a cycle fails or mutual exclusion is violated. */
    static IterationResult runIteration(BenchmarkFixture fixture, Duration duration) throws InterruptedException {
        return new LoadGenerator(fixture).runWorkers(duration);
    }

    private IterationResult runWorkers(Duration duration) throws InterruptedException {
        long roundTripNanos = fixture.measureRoundTripNanos();
        List<Worker> workers = IntStream.range(0, workload.clientCount() * workload.threadsPerClient())
                .mapToObj(Worker::new)
                .toList();
        ThreadFactory factory = workload.createThreadFactory();
        List<Thread> threads = workers.stream()
                .map(worker -> factory.newThread(worker::runCycles))
                .toList();
        threads.forEach(Thread::start);
        startSignal.complete(null);
        // The time to reach a steady state grows with the thread count.
        Thread.sleep(RAMP_UP_TIME.plusMillis(threads.size() / 20));

        ResourceUsage initialUsage = fixture.readUsage();
        long startNanos = System.nanoTime();
        phase = Phase.MEASURING;
        Thread.sleep(duration);
        phase = Phase.STOPPING;
        long endNanos = System.nanoTime();
        ResourceUsage usage = fixture.readUsage().minus(initialUsage);

        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, endNanos + CYCLE_TIMEOUT.toNanos() - System.nanoTime());
            if (thread.isAlive()) {
                failure.compareAndSet(null, new IllegalStateException("A cycle timed out after " + CYCLE_TIMEOUT));
            }
        }
        if (failure.get() != null) {
            throw new IllegalStateException(fixture.benchmarkCase.getLabel() + ": " + failure.get(), failure.get());
        }
        long[] cyclesByClient = new long[workload.clientCount()];
        workers.forEach(worker -> cyclesByClient[worker.clientIndex] += worker.cycleCount);
        return new IterationResult(
                endNanos - startNanos,
                Arrays.stream(cyclesByClient).boxed().toList(),
                cycleNanos,
                workers.stream().mapToLong(worker -> worker.maxWaitNanos).max().orElseThrow(),
                workers.stream().mapToLong(worker -> worker.heldNanos).sum(),
                usage,
                roundTripNanos);
    }

    private final class Worker {
        private final int threadIndex;
        private final int clientIndex;
        private long keyIndex;
        private long bodyStartNanos;
        private long bodyEndNanos;
        private long cycleCount;
        private long heldNanos;
        private long maxWaitNanos;

        Worker(int threadIndex) {
            this.threadIndex = threadIndex;
            clientIndex = threadIndex / workload.threadsPerClient();
        }

        void runCycles() {
            LockDriver driver = fixture.drivers.get(clientIndex);
            Runnable body = this::runBody;
            long unusedKeyIndex = NEXT_UNUSED_KEY_INDEX.getAndAdd(10_000_000);
            startSignal.join();
            try {
                while (phase != Phase.STOPPING) {
                    keyIndex = workload.keys().selectKeyIndex(threadIndex, unusedKeyIndex++);
                    String key = workload.keys().formatKey(keyIndex);
                    long startNanos = System.nanoTime();
                    driver.cycle().accept(key, body);
                    recordCycle(startNanos, System.nanoTime());
                }
            } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, e);
            }
        }

        private void recordCycle(long startNanos, long endNanos) {
            Phase currentPhase = phase;
            if (bodyStartNanos - startNanos < 0) {
                throw new IllegalStateException("The driver did not run the body for key " + keyIndex);
            }
            if (currentPhase == Phase.MEASURING) {
                cycleCount++;
                heldNanos += bodyEndNanos - bodyStartNanos;
            }
            // A starved thread acquires its lock only after the others have stopped, so STOPPING is included.
            if (currentPhase != Phase.RAMP_UP) {
                cycleNanos.recordValue(endNanos - startNanos);
                maxWaitNanos = Math.max(maxWaitNanos, bodyStartNanos - startNanos);
            }
        }

        private void runBody() {
            boolean contended = holderCounts.length() > 0;
            int contendedKeyIndex = workload.keys().getContendedKeyIndex(keyIndex);
            if (contended && holderCounts.getAndIncrement(contendedKeyIndex) != 0) {
                failure.compareAndSet(
                        null, new IllegalStateException("Two threads held key " + contendedKeyIndex + " at once"));
            }
            long workNanos = workload.workTime().toNanos();
            bodyStartNanos = System.nanoTime();
            bodyEndNanos = bodyStartNanos;
            while (bodyEndNanos - bodyStartNanos < workNanos) {
                LockSupport.parkNanos(workNanos - (bodyEndNanos - bodyStartNanos));
                bodyEndNanos = System.nanoTime();
            }
            if (contended) {
                holderCounts.decrementAndGet(contendedKeyIndex);
            }
        }
    }
}
