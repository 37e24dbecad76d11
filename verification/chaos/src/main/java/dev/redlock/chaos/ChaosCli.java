package dev.redlock.chaos;

import dev.redlock.chaos.history.CheckResult;
import dev.redlock.chaos.systems.SystemUnderTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The command behind {@code scripts/chaos}. */
@Command(
        name = "scripts/chaos",
        showDefaultValues = true,
        sortOptions = false,
        description = "Runs client JVMs against real servers under faults. A violation gives status 1.")
public final class ChaosCli implements Callable<Integer> {
    private static final String ALL_REDIS = "all-redis";
    private static final List<String> REDIS_SYSTEMS =
            List.of("redlock", "one-node", "proxy", "list-change", "sentinel", "cluster");

    @Option(
            names = "--system",
            paramLabel = "NAME",
            description = "What to test, such as redlock. With " + ALL_REDIS + ", each Redis deployment in turn.")
    String system = "redlock";

    @Option(names = "--seconds", description = "No fault round starts after this long. Several systems share the time.")
    int seconds = 60;

    @Option(names = "--seed", description = "Determines the faults, their targets and their durations.")
    long seed = new Random().nextInt(1_000_000);

    @Option(names = "--clients", description = "The number of client JVMs.")
    int clientCount = 4;

    @Option(names = "--lease", paramLabel = "MILLIS", description = "The lease. Faults and holds scale with it.")
    int leaseMillis = 1000;

    @Option(names = "--pause", paramLabel = "MILLIS", description = "A worker's mean delay between locks.")
    int pauseMillis = 50;

    @Option(
            names = "--pace",
            paramLabel = "TIMES",
            description = "Multiplies the lease and the pause, to use less CPU.")
    int timeScale = 1;

    @Option(names = "--recovery", paramLabel = "LEASES", description = "The longest allowed wait after a fault round.")
    int recoveryLeases = 5;

    @Option(names = "--stop-at-overlap", description = "End once two valid leases have overlapped.")
    boolean stopAtOverlap;

    @Option(names = "--out", paramLabel = "DIR", description = "Each run writes to NAME-SEED in this directory.")
    Path outputDirectory = Path.of("target", "chaos");

    @Option(names = "--check", paramLabel = "FILE", description = "Only check and render a saved history.")
    @Nullable
    Path historyFile;

    @Option(names = "--help", usageHelp = true, description = "Print this.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new ChaosCli()).execute(args));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (historyFile != null) {
            if (!Files.isRegularFile(historyFile)) {
                return reportUsageError("--check must name a history file, but is " + historyFile);
            }
            CheckResult result = ChaosRunner.checkHistory(historyFile);
            printResult(result, historyFile.resolveSibling(ChaosRunner.TIMELINE_FILE));
            return result.violations().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
        if (!system.equals(ALL_REDIS) && !SystemUnderTest.getAll().containsKey(system)) {
            return reportUsageError("--system must be " + ALL_REDIS + " or one of "
                    + new TreeSet<>(SystemUnderTest.getAll().keySet()) + ", but is " + system);
        }
        if (seconds < 1 || timeScale < 1 || recoveryLeases < 1 || clientCount < 2 || leaseMillis < 500) {
            return reportUsageError(
                    "The minimum values are --seconds 1, --pace 1, --recovery 1, --clients 2 and --lease 500.");
        }
        if (pauseMillis < 0 || pauseMillis > leaseMillis / 2) {
            return reportUsageError("--pause must be from 0 to half of --lease, but is " + pauseMillis
                    + ". Idle workers would look like slow recovery.");
        }
        return runSystems(system.equals(ALL_REDIS) ? REDIS_SYSTEMS : List.of(system));
    }

    private int runSystems(List<String> systems) throws IOException, InterruptedException {
        Duration lease = Duration.ofMillis(leaseMillis).multipliedBy(timeScale);
        List<String> failedSystems = new ArrayList<>();
        for (String name : systems) {
            RunConfig config = new RunConfig(
                    name,
                    seed,
                    Duration.ofSeconds(seconds).dividedBy(systems.size()),
                    clientCount,
                    lease,
                    Duration.ofMillis(pauseMillis).multipliedBy(timeScale),
                    lease.multipliedBy(recoveryLeases),
                    stopAtOverlap,
                    outputDirectory.resolve(name + "-" + seed));
            System.out.println("Running for " + config.duration().toSeconds() + " s, into " + config.outputDirectory());
            CheckResult result = ChaosRunner.run(config);
            printResult(result, config.outputDirectory().resolve(ChaosRunner.TIMELINE_FILE));
            if (!result.violations().isEmpty()) {
                failedSystems.add(name);
            }
        }
        if (systems.size() > 1) {
            System.out.println("Systems with violations: " + (failedSystems.isEmpty() ? "none" : failedSystems));
        }
        return failedSystems.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static void printResult(CheckResult result, Path timelineFile) {
        System.out.println(result.formatSummary() + "Timeline: " + timelineFile);
    }

    private static int reportUsageError(String message) {
        System.err.println(message);
        return ExitCode.USAGE;
    }
}
