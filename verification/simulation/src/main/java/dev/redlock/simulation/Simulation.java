package dev.redlock.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a seed into a run. */
final class Simulation {

    private static final int REPORTED_LINE_COUNT = 120;

    private Simulation() {}

    /** Throws {@link Violation}, or the exception of the client or a script. */
    static RunStatistics runSeed(long seed, @Nullable Consumer<String> traceSink) {
        EventScheduler scheduler = new EventScheduler(traceSink);
        SeededRandom random = new SeededRandom(seed);
        int nodeCount = 1 + Math.floorMod(seed, 7);
        NodeListChange change = random.pickElement(List.of(NodeListChange.values()));
        scheduler.trace(() -> "seed " + seed);
        return switch (Math.floorMod(seed, 40)) {
            case 0 -> new FaultFreeScenario(scheduler, random, nodeCount).runSaturatingCallers();
            case 1, 2 -> new FaultFreeScenario(scheduler, random, nodeCount).runFairCallers();
            case 3, 4, 5, 6, 7 -> new FaultFreeScenario(scheduler, random, nodeCount).runMixedCallers();
            case 8 ->
                new DeadHolderScenario(scheduler, random, nodeCount)
                        .run(List.of(DeadHolderScenario.NextCaller.values()).get(Math.floorMod(seed / 40, 3)));
            case 9 -> new RollingUpdateScenario(scheduler, random, random.nextInt(3, 5)).runRollingRestart();
            case 10, 11 -> new RollingUpdateScenario(scheduler, random, change.getNodeCount()).runListChange(change);
            case 12, 13, 14, 15, 16, 17, 18 ->
                new FaultScenario(scheduler, random, change.getNodeCount(), change).run();
            default -> new FaultScenario(scheduler, random, nodeCount, null).run();
        };
    }

    /** Like {@link #runSeed}, but a failure has the command that replays it, and the end of its trace. */
    static RunStatistics checkSeed(long seed) {
        try {
            return runSeed(seed, null);
        } catch (RuntimeException failure) {
            throw new AssertionError(createReport(seed, failure, traceSink -> runSeed(seed, traceSink)), failure);
        }
    }

    /** Tracing is slow, so only a replay of a failed run does it. */
    static String createReport(long seed, RuntimeException failure, Consumer<Consumer<String>> replay) {
        List<String> trace = new ArrayList<>();
        String lastLine = "The replay did NOT fail, so the run is not deterministic.";
        try {
            replay.accept(trace::add);
        } catch (RuntimeException _) {
            lastLine = "For the whole trace: scripts/soak replay " + seed;
        }
        List<String> tail = trace.subList(Math.max(0, trace.size() - REPORTED_LINE_COUNT), trace.size());
        return "Seed " + seed + " failed, " + failure.getMessage() + "\n" + String.join("\n", tail) + "\n" + lastLine;
    }
}
