package dev.redlock.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spi.EventLoop;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CombiningLoopTest {
    /** Enough for the loop to hand them to its timer thread. */
    private static final int WAKE_UPS_PER_TASK = 16;

    /** The race is narrow, so it is run many times. */
    @Test
    void aCloseLosesNoWakeUp() throws Exception {
        for (int race = 0; race < 500; race++) {
            EventLoop loop = new CombiningLoop();
            Semaphore woken = new Semaphore(0);
            CountDownLatch started = new CountDownLatch(1);
            AtomicBoolean closed = new AtomicBoolean();
            FutureTask<Integer> due = new FutureTask<>(() -> {
                int tasks = 0;
                for (; !closed.get(); tasks++) {
                    loop.execute(() -> {
                        for (int i = 0; i < WAKE_UPS_PER_TASK; i++) {
                            loop.runAfterDrain(woken::release);
                        }
                    });
                    started.countDown();
                }
                return tasks * WAKE_UPS_PER_TASK;
            });
            Thread.ofPlatform().daemon().start(due);
            started.await();

            loop.close();
            closed.set(true);

            int count = due.get();
            assertThat(woken.tryAcquire(count, 10, TimeUnit.SECONDS))
                    .as("all were woken in race %d", race)
                    .isTrue();
            assertThat(woken.availablePermits()).as("woken twice").isZero();
        }
    }
}
