package dev.redlock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class VirtualThreadsTest extends FaultTest {

    @Test
    void aThousandOnTwoCarriersFinishAndRenewalsAreOnTime() throws Exception {
        assertThat(System.getProperty("jdk.virtualThreadScheduler.maxPoolSize")).isEqualTo("2");
        fixture.start(3, LEASE);
        List<LockClient> clients = List.of(fixture.connect(), fixture.connect());
        ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
        Lease longLease = executor.submit(() -> acquire(clients.get(0))).get();
        int[] counters = new int[10];

        List<Future<?>> tasks = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            int counter = i / 100;
            Lock lock = clients.get(i % 2).lock("counter" + counter).asJavaLock();
            tasks.add(executor.submit(() -> {
                lock.lock();
                try {
                    int value = counters[counter];
                    TimeUnit.MILLISECONDS.sleep(1);
                    counters[counter] = value + 1;
                } finally {
                    lock.unlock();
                }
                return null;
            }));
        }
        // These occupy both carriers for longer than a lease.
        for (int i = 0; i < 2; i++) {
            tasks.add(executor.submit(() -> busyWait(LEASE.plusMillis(500))));
        }
        for (Future<?> task : tasks) {
            task.get();
        }

        assertThat(counters).containsOnly(100);
        longLease.ensureValid();
        assertThat(clients).allMatch(client -> client.inspector().counts().losses() == 0);
    }

    private static void busyWait(Duration time) {
        long endNanos = System.nanoTime() + time.toNanos();
        while (System.nanoTime() - endNanos < 0) {
            Thread.onSpinWait();
        }
    }
}
