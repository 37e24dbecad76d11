package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.HOUR;
import static dev.redlock.simulation.EventScheduler.MICROSECOND;
import static dev.redlock.simulation.EventScheduler.MILLISECOND;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Jobs whose holdAtLeast outlasts the run. Each has a key of its own, so at the end that key must be reserved exactly if
 * its job got the lock.
 */
final class ReservationWorkload {

    private final SimCluster cluster;
    private final SeededRandom random;
    private final List<SimAcquire> jobs = new ArrayList<>();

    ReservationWorkload(SimCluster cluster) {
        this.cluster = cluster;
        this.random = cluster.random;
    }

    /** Starts a job on a random client, if one is ready. */
    void startRandomJob() {
        List<SimClient> candidates = cluster.clients.stream()
                .filter(client -> client.isReady() && client.loop.isRunning())
                .toList();
        if (candidates.isEmpty()) {
            return;
        }
        SimClient client = random.pickElement(candidates);
        SimAcquire job = startJob(client, random.isOneIn(4));
        long holdNanos = random.nextLogUniform(MILLISECOND, client.settings.leaseNanos());
        job.setCompletionListener(() -> client.loop.scheduleInProcess(holdNanos, job::close));
        if (random.isOneIn(4)) {
            client.loop.scheduleInProcess(random.nextLogUniform(100 * MICROSECOND, 20 * MILLISECOND), job::cancel);
        }
    }

    SimAcquire startJob(SimClient client, boolean shared) {
        AcquireSpec spec = AcquireSpec.tryOnce("job" + jobs.size()).withHoldAtLeast(HOUR);
        jobs.add(client.acquire(shared ? spec.asShared() : spec));
        return jobs.getLast();
    }

    /** Checks each key with a client that reaches a quorum, after the leases of all other clients have expired. */
    void checkReservations(SimClient client, long timeoutNanos) {
        List<SimAcquire> probes = new ArrayList<>();
        for (SimAcquire job : jobs) {
            // If the job was granted, the oracle reports a grant of the probe.
            probes.add(client.acquire(
                    AcquireSpec.tryOnce(job.spec.keys().getFirst()).withTimeout(mustBeFree(job) ? timeoutNanos : 0)));
            cluster.statistics.addCoverage(job.receivedValid ? "job granted" : "job failed");
        }
        cluster.scheduler.expectWithin(
                timeoutNanos + 5 * EventScheduler.SECOND,
                () -> probes.stream().noneMatch(SimAcquire::isWaiting),
                "timeout",
                () -> "still waiting: " + cluster.getOpenAcquires());
        for (int i = 0; i < jobs.size(); i++) {
            SimAcquire job = jobs.get(i);
            if (!job.wasGranted() && !probes.get(i).wasGranted()) {
                cluster.oracle.reportUnlessExempt(
                        "orphaned-reservation",
                        mustBeFree(job) ? null : KnownLimitation.RESERVATION_NOT_WITHDRAWN,
                        () -> job + " ended as " + job.state + ", but its key is still reserved");
            }
        }
        probes.forEach(SimAcquire::close);
    }

    private static boolean mustBeFree(SimAcquire job) {
        return !job.wasGranted() && job.client.model.couldWithdrawReservation(job);
    }

    /** Returns the keys that may stay on the nodes. */
    Set<String> getReservedKeys() {
        return jobs.stream()
                .filter(job -> !mustBeFree(job))
                .map(job -> job.spec.keys().getFirst())
                .collect(Collectors.toSet());
    }
}
