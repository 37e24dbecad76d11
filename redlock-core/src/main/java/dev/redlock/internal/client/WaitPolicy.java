package dev.redlock.internal.client;

import dev.redlock.LockException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/**
 * How a blocking acquire waits.
 *
 * @param throwIfBusy whether a busy lock is reported by an exception, or by a null lease
 */
record WaitPolicy(long timeoutNanos, boolean interruptible, boolean throwIfBusy) {

    /** Throws {@link LockException} if this wait is interruptible and the thread's flag is set. The flag stays set. */
    void checkInterrupt(List<String> keys) {
        if (interruptible && Thread.currentThread().isInterrupted()) {
            throw new LockException(
                    "Interrupted while waiting for lock " + LockKeys.formatKeys(keys), new InterruptedException());
        }
    }

    /**
     * Returns the future's value. An interrupt takes precedence over a value that arrives with it.
     *
     * @throws CompletionException if the future failed
     */
    <T> T awaitResult(CompletableFuture<T> future, List<String> keys) {
        if (interruptible) {
            try {
                future.get();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (ExecutionException e) {
                // The join below throws it.
            }
            checkInterrupt(keys);
        }
        return future.join();
    }
}
