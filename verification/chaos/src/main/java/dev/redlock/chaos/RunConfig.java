package dev.redlock.chaos;

import java.nio.file.Path;
import java.time.Duration;

/**
 * The settings of a run.
 *
 * @param pause a worker's mean delay between two locks
 * @param stopAtOverlap whether to end early, once two valid leases have overlapped
 */
record RunConfig(
        String system,
        long seed,
        Duration duration,
        int clientCount,
        Duration lease,
        Duration pause,
        Duration recoveryLimit,
        boolean stopAtOverlap,
        Path outputDirectory) {

    String formatTitle() {
        return "%s, seed %d, %d clients, lease %d ms, pause %d ms"
                .formatted(system, seed, clientCount, lease.toMillis(), pause.toMillis());
    }
}
