package dev.redlock.chaos;

import dev.redlock.chaos.systems.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Generates fault rounds from a seed. Each fault occurs once before any occurs again. A fault on more than {@code
 * maxFaultyServerCount} servers is the only server fault of its round.
 */
final class FaultScheduleGenerator {
    private static final int MAX_FAULTS_PER_ROUND = 4;

    private final List<Fault> faults;
    private final int serverCount;
    private final int maxFaultyServerCount;
    private final int clientCount;
    private final Random random;
    private final List<Fault> remainingFaults = new ArrayList<>();

    record FaultRound(List<ScheduledFault> faults, double durationLeases, double faultFreeLeases) {}

    /** The seed is for the fault's own choices. */
    record ScheduledFault(
            Fault fault, List<Integer> serverIndexes, List<Integer> clientIndexes, double delayLeases, long seed) {}

    FaultScheduleGenerator(List<Fault> faults, int serverCount, int maxFaultyServerCount, int clientCount, long seed) {
        this.faults = faults;
        this.serverCount = serverCount;
        this.maxFaultyServerCount = maxFaultyServerCount;
        this.clientCount = clientCount;
        random = new Random(seed);
    }

    FaultRound generateRound() {
        if (remainingFaults.isEmpty()) {
            remainingFaults.addAll(faults);
            Collections.shuffle(remainingFaults, random);
        }
        List<Integer> freeServers = shuffleIndexes(serverCount);
        List<Integer> freeClients = shuffleIndexes(clientCount);
        int maxFaultCount = 2 + random.nextInt(MAX_FAULTS_PER_ROUND - 1);
        List<ScheduledFault> scheduled = new ArrayList<>();
        for (Fault fault : List.copyOf(remainingFaults)) {
            int faultyServerCount = serverCount - freeServers.size();
            boolean serversAvailable = fault.serverCount() == 0
                    || faultyServerCount == 0
                    || faultyServerCount + fault.serverCount() <= maxFaultyServerCount;
            if (scheduled.size() < maxFaultCount && serversAvailable && fault.clientCount() <= freeClients.size()) {
                scheduled.add(new ScheduledFault(
                        fault,
                        removeFirst(freeServers, fault.serverCount()),
                        removeFirst(freeClients, fault.clientCount()),
                        random.nextDouble(0.3),
                        random.nextLong()));
                remainingFaults.remove(fault);
            }
        }
        return new FaultRound(scheduled, random.nextDouble(0.2, 2), random.nextDouble(0.3, 2));
    }

    private List<Integer> shuffleIndexes(int count) {
        List<Integer> indexes =
                new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(indexes, random);
        return indexes;
    }

    private static List<Integer> removeFirst(List<Integer> indexes, int count) {
        List<Integer> removed = List.copyOf(indexes.subList(0, count));
        indexes.subList(0, count).clear();
        return removed;
    }
}
