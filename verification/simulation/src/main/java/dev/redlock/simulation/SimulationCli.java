package dev.redlock.simulation;

import java.util.Locale;
import java.util.function.Predicate;

/** The command line of scripts/soak. */
public final class SimulationCli {

    private static final String USAGE = """
            Usage: scripts/soak seeds COUNT [FIRST_SEED]    runs that many seeds
                   scripts/soak leases COUNT [FIRST_SEED]   runs seeds until that many leases were granted
                   scripts/soak survey COUNT [FIRST_SEED]   runs that many seeds, and lists every one that fails
                   scripts/soak replay SEED                 prints one run's trace
                   scripts/soak schedule NAME               prints a named schedule's trace""";

    private SimulationCli() {}

    public static void main(String[] arguments) {
        try {
            runCommand(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + USAGE);
            System.exit(2);
        } catch (Violation | AssertionError e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    private static void runCommand(String[] arguments) {
        if (arguments.length < 2 || arguments.length > 3) {
            throw new IllegalArgumentException("Expected 2 or 3 arguments, but got " + arguments.length + ".");
        }
        long firstSeed = arguments.length > 2 ? parseNumber(arguments[2]) : 0;
        switch (arguments[0]) {
            case "seeds" -> runSeeds(firstSeed, total -> total.runCount >= parseNumber(arguments[1]));
            case "leases" -> runSeeds(firstSeed, total -> total.leaseCount >= parseNumber(arguments[1]));
            case "survey" -> listFailures(firstSeed, parseNumber(arguments[1]));
            case "replay" -> Simulation.runSeed(parseNumber(arguments[1]), System.out::println);
            case "schedule" -> ScriptedScenario.findByName(arguments[1]).run(System.out::println);
            default -> throw new IllegalArgumentException("Unknown command: " + arguments[0]);
        }
    }

    private static long parseNumber(String text) {
        return Long.parseLong(text.replaceAll("[_,]", ""));
    }

    private static void runSeeds(long firstSeed, Predicate<RunStatistics> isComplete) {
        long startNanos = System.nanoTime();
        RunStatistics total = new RunStatistics();
        while (!isComplete.test(total)) {
            total.addRun(Simulation.checkSeed(firstSeed + total.runCount));
            if (total.runCount % 1000 == 0) {
                System.err.printf(Locale.ROOT, "%,d seeds, %,d leases%n", total.runCount, total.leaseCount);
            }
        }
        System.out.print(total);
        System.out.printf(
                Locale.ROOT,
                "No violation in seeds %d to %d, which took %.0f s.%n",
                firstSeed,
                firstSeed + total.runCount - 1,
                (System.nanoTime() - startNanos) / 1e9);
    }

    private static void listFailures(long firstSeed, long seedCount) {
        RunStatistics passed = new RunStatistics();
        for (long seed = firstSeed; seed < firstSeed + seedCount; seed++) {
            try {
                passed.addRun(Simulation.runSeed(seed, null));
            } catch (RuntimeException failure) {
                System.out.println("Seed " + seed + " failed, " + failure.getMessage());
            }
        }
        System.out.print(passed);
        if (passed.runCount < seedCount) {
            throw new AssertionError((seedCount - passed.runCount) + " of " + seedCount + " seeds failed.");
        }
    }
}
