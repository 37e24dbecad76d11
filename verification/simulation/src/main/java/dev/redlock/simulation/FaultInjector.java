package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.MILLISECOND;
import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.EventScheduler.YEAR;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Injects random faults into a cluster, and ends them. */
final class FaultInjector {

    enum Fault {
        DELAY,
        MESSAGE_LOSS,
        CONNECTION_RESET,
        /** A request outlives its connection, and arrives after later ones. */
        REORDERING,
        PARTITION,
        ONE_WAY_PARTITION,
        /** Long enough for other clients to retire this client's node list. */
        LONG_PARTITION,
        LOST_NOTIFICATIONS,
        CLIENT_PAUSE,
        CLIENT_CRASH,
        CLIENT_RESTART,
        CLIENT_CLOCK_STEP,
        NODE_FREEZE,
        NODE_RESTART,
        EMPTY_RESTART,
        STALE_SNAPSHOT,
        FLUSHALL,
        EVICTED_LOCK_KEY,
        EVICTED_STATE,
        NODE_CLOCK_STEP,
        FLEET_CLOCK_STEP,
        /** All nodes lose their data at once, and a new client starts at that moment. */
        TOTAL_DATA_LOSS,
        FAILOVER,
        FAILBACK,
        /** A failover, and a return to the former primary, which was not demoted. */
        SWITCH_BACK,
        SWAPDB
    }

    private final SimCluster cluster;
    private final EventScheduler scheduler;
    private final SeededRandom random;
    private final List<String> keys;
    private final long leaseNanos;
    private final Runnable clientStarter;
    private final List<Fault> enabledFaults = new ArrayList<>();

    /** The next step of each fault that is in progress. */
    private final List<Runnable> recoveryActions = new ArrayList<>();

    private long longFaultDeadlineNanos;
    private boolean stopped;

    /** Each run enables only a few kinds of fault, so that each kind is frequent in some runs. */
    FaultInjector(SimCluster cluster, List<String> keys, long leaseNanos, Runnable clientStarter) {
        this.cluster = cluster;
        this.scheduler = cluster.scheduler;
        this.random = cluster.random;
        this.keys = keys;
        this.leaseNanos = leaseNanos;
        this.clientStarter = clientStarter;
        for (int i = random.nextInt(2, 9); i > 0; i--) {
            enabledFaults.add(random.pickElement(List.of(Fault.values())));
        }
    }

    /** Injects faults for this long, and then ends those that are still in progress. */
    void runFaults(long durationNanos) {
        for (int i = random.nextInt(4, 24); i > 0; i--) {
            Fault fault = random.pickElement(enabledFaults);
            scheduler.schedule(random.nextLong(durationNanos), () -> {
                if (random.isOneIn(2)) {
                    injectFault(fault);
                } else {
                    // While a client runs tasks, it probably has a request in flight.
                    pickClient().loop.triggerAfterTasks(random.nextInt(1, 20), () -> injectFromTask(fault));
                }
            });
        }
        scheduler.runFor(durationNanos);
        stopped = true;
        scheduler.runFor(Math.max(0, longFaultDeadlineNanos - scheduler.getNanos()));
        while (!recoveryActions.isEmpty()) {
            recoveryActions.removeFirst().run();
        }
    }

    private SimClient pickClient() {
        if (cluster.clients.isEmpty()) {
            clientStarter.run();
        }
        return random.pickElement(cluster.clients);
    }

    private void injectFromTask(Fault fault) {
        if (fault == Fault.CLIENT_PAUSE) {
            injectFault(fault);
        } else {
            scheduler.schedule(random.nextLong(MILLISECOND), () -> injectFault(fault));
        }
    }

    private void injectFault(Fault fault) {
        if (stopped) {
            return;
        }
        cluster.statistics.addCoverage("fault", fault);
        SimClient client = pickClient();
        switch (fault) {
            case DELAY ->
                impairTransports(
                        client, transport -> transport.addDelay(random.nextLogUniform(MILLISECOND, leaseNanos)));
            case PARTITION -> impairTransports(client, SimTransport::partition);
            case ONE_WAY_PARTITION ->
                impairTransports(
                        client, random.isOneIn(2) ? SimTransport::blockRequests : SimTransport::blockResponses);
            case LONG_PARTITION -> partitionUntilRetired(client);
            case MESSAGE_LOSS -> random.pickSubset(client.transports).forEach(this::dropMessages);
            case CONNECTION_RESET -> random.pickSubset(client.transports).forEach(SimTransport::resetConnection);
            case REORDERING -> random.pickSubset(client.transports).forEach(this::reorderRequests);
            case LOST_NOTIFICATIONS ->
                random.pickSubset(client.transports).forEach(transport -> transport.dropsNotifications = true);
            case CLIENT_PAUSE -> {
                client.pause();
                scheduleRecovery(client::resume);
            }
            case CLIENT_CRASH -> {
                client.crash();
                clientStarter.run();
            }
            case CLIENT_RESTART -> {
                if (client.isOpen()) {
                    client.loop.runInProcess(client::close);
                    clientStarter.run();
                }
            }
            case CLIENT_CLOCK_STEP -> client.stepClock(pickClockStepNanos(random, leaseNanos));
            case NODE_FREEZE -> freezeNode(random.pickElement(cluster.nodes));
            case NODE_RESTART -> forSomeNodes(node -> restartNode(node, node::restartWithData));
            case EMPTY_RESTART -> forSomeNodes(node -> restartNode(node, node::restartEmpty));
            case STALE_SNAPSHOT -> forSomeNodes(node -> useSnapshotLater(node, node::restartFrom));
            case FLUSHALL -> forSomeNodes(SimNode::flushAll);
            case EVICTED_LOCK_KEY -> forSomeNodes(node -> node.evictLockKey(random.pickElement(keys)));
            case EVICTED_STATE -> forSomeNodes(SimNode::evictState);
            case NODE_CLOCK_STEP -> forSomeNodes(node -> node.stepClock(pickClockStepNanos(random, leaseNanos)));
            case FLEET_CLOCK_STEP -> cluster.stepAllClocks(pickClockStepNanos(random, leaseNanos));
            case TOTAL_DATA_LOSS -> loseAllData(client);
            case FAILOVER -> forSomeNodes(node -> useSnapshotLater(node, node::failOver));
            case FAILBACK -> forSomeNodes(this::failOverAndBack);
            case SWITCH_BACK -> forSomeNodes(this::switchAwayAndBack);
            case SWAPDB -> forSomeNodes(this::swapDatabase);
        }
    }

    /** Most steps are near a lease, where they can change an order of events. The others are up to a year. */
    static long pickClockStepNanos(SeededRandom random, long leaseNanos) {
        return random.randomizeSign(random.nextLogUniform(leaseNanos / 10, random.isOneIn(3) ? YEAR : 60 * SECOND));
    }

    private void forSomeNodes(Consumer<SimNode> fault) {
        random.pickSubset(cluster.nodes).forEach(fault);
    }

    private void impairTransports(SimClient client, Consumer<SimTransport> fault) {
        List<SimTransport> transports = random.pickSubset(client.transports);
        transports.forEach(fault);
        scheduleRecovery(() -> transports.forEach(SimTransport::restore));
    }

    /** Only runs with several node lists pay for the extra time. In the others, this is a normal partition. */
    private void partitionUntilRetired(SimClient client) {
        if (cluster.limitations.getAllSettings().stream().noneMatch(client.settings::hasOtherNodesThan)) {
            impairTransports(client, SimTransport::partition);
            return;
        }
        List<SimTransport> isolated = new ArrayList<>();
        List<SimNode> nodes = random.pickSubset(client.settings.nodes());
        for (SimClient other : cluster.clients) {
            if (other.settings.equals(client.settings)) {
                isolated.addAll(other.transports.stream()
                        .filter(each -> nodes.contains(each.node))
                        .toList());
            }
        }
        isolated.forEach(SimTransport::partition);
        long durationNanos = 5 * SECOND + random.nextLong(SECOND + 3 * leaseNanos);
        longFaultDeadlineNanos = scheduler.getNanos() + durationNanos + leaseNanos;
        scheduleRecovery(durationNanos, () -> isolated.forEach(SimTransport::restore));
    }

    private void dropMessages(SimTransport transport) {
        transport.partition();
        scheduleRecovery(transport::dropMessagesAndRestore);
    }

    private void reorderRequests(SimTransport transport) {
        transport.blockRequests();
        scheduleRecovery(random.nextLogUniform(MILLISECOND, leaseNanos), () -> {
            List<Runnable> delayed = transport.requests.takeBuffered();
            transport.restore();
            transport.resetConnection();
            scheduleRecovery(() -> delayed.forEach(Runnable::run));
        });
    }

    private void freezeNode(SimNode node) {
        List<SimTransport> transports = cluster.clients.stream()
                .flatMap(client -> client.transports.stream())
                .filter(transport -> transport.node == node)
                .toList();
        transports.forEach(SimTransport::partition);
        scheduleRecovery(() -> transports.forEach(SimTransport::restore));
    }

    private void restartNode(SimNode node, Runnable restart) {
        node.kill(random.isOneIn(4));
        scheduleRecovery(random.nextLogUniform(MILLISECOND, 2 * leaseNanos), restart);
    }

    private void loseAllData(SimClient client) {
        cluster.nodes.forEach(random.pickElement(
                List.<Consumer<SimNode>>of(SimNode::restartEmpty, SimNode::flushAll, SimNode::evictState)));
        // A client that cannot renew or tell the nodes anything is the one that a new client can overlap with.
        if (random.isOneIn(2)) {
            client.pause();
            scheduleRecovery(client::resume);
        } else {
            client.crash();
        }
        if (cluster.clients.size() < 5) {
            clientStarter.run();
        }
    }

    private void useSnapshotLater(SimNode node, Consumer<DataSet> action) {
        DataSet snapshot = node.getDataSet().createSnapshot();
        scheduleRecovery(() -> action.accept(snapshot));
    }

    private void failOverAndBack(SimNode node) {
        useSnapshotLater(node, replicated -> {
            SimNode.Server formerPrimary = node.getServer();
            node.failOver(replicated);
            useSnapshotLater(node, snapshot -> node.failBack(formerPrimary, snapshot));
        });
    }

    private void switchAwayAndBack(SimNode node) {
        SimNode.Server formerPrimary = node.getServer();
        node.failOver(node.getDataSet().createSnapshot());
        scheduleRecovery(() -> node.switchBack(formerPrimary));
    }

    private void swapDatabase(SimNode node) {
        DataSet original = node.swapDatabase(node.createEmptyDataSet());
        if (random.isOneIn(2)) {
            scheduleRecovery(() -> node.swapDatabase(original));
        }
    }

    private void scheduleRecovery(Runnable action) {
        long maxNanos = 3 * leaseNanos;
        scheduleRecovery(
                random.isOneIn(2) ? random.nextLong(maxNanos) : random.nextLogUniform(MILLISECOND, maxNanos), action);
    }

    private void scheduleRecovery(long delayNanos, Runnable action) {
        recoveryActions.add(action);
        scheduler.schedule(delayNanos, () -> {
            if (recoveryActions.remove(action)) {
                action.run();
            }
        });
    }
}
