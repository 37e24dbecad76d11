package dev.redlock.chaos;

import dev.redlock.chaos.FaultScheduleGenerator.FaultRound;
import dev.redlock.chaos.FaultScheduleGenerator.ScheduledFault;
import dev.redlock.chaos.history.CheckResult;
import dev.redlock.chaos.history.Checker;
import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import dev.redlock.chaos.history.History;
import dev.redlock.chaos.history.TimelineRenderer;
import dev.redlock.chaos.history.Violation.Rule;
import dev.redlock.chaos.systems.Deployment;
import dev.redlock.chaos.systems.Fault;
import dev.redlock.chaos.systems.FaultContext;
import dev.redlock.chaos.systems.RollingDeploy;
import dev.redlock.chaos.systems.SystemUnderTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Repeats a fault round, its healing, a wait until the system is stable, and a fault-free period. */
final class ChaosRunner {
    static final String TIMELINE_FILE = "timeline.html";

    /** In addition to the recovery limit, for JVMs to start. */
    private static final Duration START_TIMEOUT = Duration.ofSeconds(30);

    private final RunConfig config;
    private final Recorder recorder;
    private final ClientProcesses clients;
    private final List<String> keysAndClients;

    private ChaosRunner(RunConfig config, SystemUnderTest system, Recorder recorder, ClientProcesses clients) {
        this.config = config;
        this.recorder = recorder;
        this.clients = clients;
        keysAndClients = Stream.concat(
                        system.getVariants().stream().flatMap(variant -> Worker.getKeys(variant).stream()),
                        IntStream.range(0, config.clientCount()).mapToObj(ClientProcesses::getName))
                .distinct()
                .toList();
    }

    /** Writes the history, the timeline and the clients' logs to the output directory. */
    static CheckResult run(RunConfig config) throws IOException, InterruptedException {
        SystemUnderTest system = SystemUnderTest.get(config.system());
        Path historyFile = Files.createDirectories(config.outputDirectory()).resolve("history.tsv");
        try (Deployment deployment = system.deploy(config.clientCount(), config.lease());
                Recorder recorder = new Recorder(historyFile);
                ClientProcesses clients = new ClientProcesses(config, deployment, recorder)) {
            new ChaosRunner(config, system, recorder, clients).runRounds(deployment);
        }
        return checkHistory(historyFile);
    }

    /** Checks a history, and writes its timeline next to it. */
    static CheckResult checkHistory(Path historyFile) throws IOException {
        CheckResult result = Checker.check(History.read(historyFile));
        Files.writeString(historyFile.resolveSibling(TIMELINE_FILE), TimelineRenderer.render(result));
        return result;
    }

    private void runRounds(Deployment deployment) throws IOException, InterruptedException {
        List<Fault> faults = new ArrayList<>(deployment.getFaults());
        faults.addAll(clients.getFaults());
        FaultScheduleGenerator schedule = new FaultScheduleGenerator(
                faults,
                deployment.getServerCount(),
                deployment.getMaxFaultyServerCount(),
                config.clientCount(),
                config.seed());
        Random random = new Random(config.seed());
        recorder.record(Event.now(
                Tag.START,
                Event.FORMAT,
                config.formatTitle(),
                config.lease().toNanos(),
                config.recoveryLimit().toNanos()));
        boolean running = awaitStable(System.nanoTime());
        long endNanos = System.nanoTime() + config.duration().toNanos();
        while (running && System.nanoTime() - endNanos < 0) {
            if (deployment instanceof RollingDeploy deploy && !redeployNextClient(deploy, random.nextBoolean())) {
                break;
            }
            FaultRound round = schedule.generateRound();
            running = awaitStable(injectAndHeal(round));
            long stableAtNanos = System.nanoTime();
            sleepLeases(round.faultFreeLeases());
            running &= !(config.stopAtOverlap() && hasOverlapBefore(stableAtNanos));
        }
        clients.ensureRunning();
        recorder.record(Event.now(Tag.STOP));
    }

    /** Returns whether the system has become stable again. */
    private boolean redeployNextClient(RollingDeploy deploy, boolean graceful) throws InterruptedException {
        if (deploy.isComplete()) {
            boolean completed = awaitNone(
                    "still reports a change of the node list",
                    () -> IntStream.range(0, config.clientCount())
                            .filter(clients::reportsWarnings)
                            .mapToObj(ClientProcesses::getName)
                            .toList());
            if (!completed) {
                return false;
            }
        }
        // The protocol assumes that the shared nodes have heard from an old client, also those that have just
        // restarted.
        sleepLeases(1);
        RollingDeploy.Step step = deploy.advance();
        recorder.record(Event.now(Tag.FAULT, ClientProcesses.getName(step.clientIndex()), step.name()));
        clients.restart(step.clientIndex(), graceful);
        if (!awaitStable(recordHealing())) {
            return false;
        }
        sleepLeases(1);
        return true;
    }

    /** Returns the time at which the last fault was healed. */
    private long injectAndHeal(FaultRound round) throws InterruptedException {
        clients.ensureRunning();
        List<Runnable> recoveryActions = new ArrayList<>();
        for (ScheduledFault scheduled : round.faults()) {
            sleepLeases(scheduled.delayLeases());
            long nowNanos = System.nanoTime();
            Stream.concat(
                            scheduled.serverIndexes().stream().map(index -> "server-" + (index + 1)),
                            scheduled.clientIndexes().stream().map(ClientProcesses::getName))
                    .forEach(target -> recorder.record(Event.at(
                            nowNanos, Tag.FAULT, target, scheduled.fault().name())));
            recoveryActions.add(scheduled
                    .fault()
                    .injector()
                    .inject(new FaultContext(
                            scheduled.serverIndexes(),
                            scheduled.clientIndexes(),
                            new Random(scheduled.seed()),
                            clients::prepareReplacement,
                            recorder::record)));
        }
        sleepLeases(round.durationLeases());
        recoveryActions.forEach(Runnable::run);
        return recordHealing();
    }

    private long recordHealing() {
        Event healed = Event.now(Tag.HEALED);
        recorder.record(healed);
        return healed.timeNanos();
    }

    private boolean awaitStable(long sinceNanos) throws InterruptedException {
        clients.ensureRunning();
        boolean stable = awaitNone(
                "got no grant",
                () -> keysAndClients.stream()
                        .filter(name -> !recorder.hasGrantSince(name, sinceNanos))
                        .toList());
        if (stable) {
            recorder.record(Event.now(Tag.STABLE));
        }
        return stable;
    }

    /** Waits until no subject is pending. After the timeout it records an error for each, and returns false. */
    private boolean awaitNone(String problem, Supplier<List<String>> findPending) throws InterruptedException {
        Duration timeout = config.recoveryLimit().plus(START_TIMEOUT);
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        for (List<String> pending = findPending.get(); !pending.isEmpty(); pending = findPending.get()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                String text = problem + " after " + timeout.toSeconds() + " s, so the run ends";
                pending.forEach(subject -> recorder.record(Event.now(Tag.ERROR, subject, text)));
                return false;
            }
            Thread.sleep(20);
        }
        return true;
    }

    private boolean hasOverlapBefore(long timeNanos) throws IOException {
        return Checker.check(recorder.readHistory()).violations().stream()
                .anyMatch(violation -> violation.rule() == Rule.OVERLAP && violation.timeNanos() < timeNanos);
    }

    private void sleepLeases(double leaseCount) throws InterruptedException {
        Thread.sleep((long) (leaseCount * (double) config.lease().toMillis()));
    }
}
