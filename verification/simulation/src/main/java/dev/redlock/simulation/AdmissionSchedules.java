package dev.redlock.simulation;

import static dev.redlock.simulation.EventScheduler.SECOND;
import static dev.redlock.simulation.ScenarioFixture.TRY_ONCE;
import static dev.redlock.simulation.ScenarioFixture.WAIT;

/** Schedules for the rules by which a node that may have lost its state is detected and admitted again. */
final class AdmissionSchedules {

    private AdmissionSchedules() {}

    /** A replayed heartbeat would give a node that lost its data twice the same incarnation twice. */
    static void checkNoReplay(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(4000);
        SimClient replayer = fixture.startClient(4000);
        SimClient contender = fixture.startClient(4000);
        fixture.disconnect(holder, 2);
        fixture.disconnect(contender, 1);
        fixture.runForMillis(30);
        // Only the replayer's heartbeat reaches the flushed node, and the response is lost.
        holder.pause();
        contender.pause();
        replayer.getTransport(0).resetConnection();
        fixture.runUntil(replayer.getTransport(0)::isConnected);
        replayer.getTransport(0).blockResponses();
        fixture.getNode(0).flushAll();
        fixture.runUntil(() -> !fixture.getNode(0).getKeyspace().getContents().isEmpty());
        fixture.disconnect(replayer, 0);
        replayer.getTransport(0).restore();
        replayer.pause();
        holder.resume();
        fixture.runForMillis(1200);
        contender.resume();
        fixture.runForMillis(1100);
        // The holder's recovery wait ends first. It acquires while the contender still waits for that incarnation.
        contender.pause();
        fixture.acquireAndPause(holder);
        fixture.getNode(0).flushAll();
        replayer.resume();
        fixture.runForMillis(100);
        replayer.crash();
        contender.resume();
        fixture.expectNoGrantFor(3500, contender);
    }

    /** A snapshot from before the grant looks complete, and says that the node is a voter. */
    static void checkOtherRunIsStale(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.disconnect(holder, 2);
        DataSet snapshot = fixture.getNode(0).getDataSet().createSnapshot();
        fixture.acquireAndPause(holder);
        fixture.getNode(0).restartFrom(snapshot);
        fixture.expectNoGrantFor(800, fixture.startClient(1000, 1));
    }

    /** All nodes restart empty, and only a new process reaches them. */
    static void checkEmptyNodesWait(ScenarioFixture fixture) {
        fixture.acquireAndPause(fixture.startClient(1000));
        fixture.getListedNodes().forEach(SimNode::restartEmpty);
        fixture.acquireLock(fixture.startClient(1000));
    }

    /** The client that admits a node has a shorter lease than the holder whose record the node has lost. */
    static void checkWaitCoversLongestLease(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(5000);
        fixture.disconnect(holder, 2);
        fixture.acquireAndPause(holder);
        fixture.getNode(0).restartEmpty();
        fixture.acquireLock(fixture.startClient(500, 1));
    }

    /** A client with a long lease has closed before the only node restarts. */
    static void checkClosedLeaseIsIgnored(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        fixture.startClient(3_600_000).close();
        fixture.runForMillis(100);
        fixture.getNode(0).restartWithData();
        fixture.expectGrantWithin(1300, "recovery", fixture.startClient(1000).acquire(WAIT));
    }

    /** A recovering node has lost its grant to the contender, whose second grant is still in flight. */
    static void checkRecoveringNodeOnlyExtends(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        SimClient contender = fixture.startClient(1000);
        fixture.startClient(1000);
        fixture.disconnect(contender, 1);
        fixture.disconnect(holder, 2);
        fixture.acquireLock(holder);
        fixture.disconnect(holder, 0);
        fixture.getNode(0).restartEmpty();
        fixture.runForMillis(600);
        contender.getTransport(0).blockRequests();
        contender.acquire(TRY_ONCE);
        fixture.runForMillis(5);
        fixture.getNode(2).restartEmpty();
        holder.getTransport(2).restore();
        fixture.runUntil(fixture.getNode(0)::isVoter);
        contender.getTransport(0).restore();
        fixture.runForMillis(500);
    }

    /** A node restarts empty, and then its clock steps forward, so that its uptime seems long. */
    static void checkWaitOnOwnClock(ScenarioFixture fixture) {
        SimClient holder = fixture.startClient(1000);
        fixture.disconnect(holder, 2);
        fixture.acquireAndPause(holder);
        fixture.getNode(0).restartEmpty();
        SimClient contender = fixture.startClient(1000, 1);
        fixture.getNode(0).stepClock(31 * SECOND);
        fixture.expectNoGrantFor(800, contender);
    }

    /** A proxy switches an open connection to a promoted replica that lacks the last grant. */
    static void checkIdentityPerBatch(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        SimClient contender = fixture.startClient(1000);
        SimClient holder = fixture.startClient(1000);
        DataSet replicated = fixture.getNode(0).getDataSet().createSnapshot();
        fixture.acquireAndPause(holder);
        fixture.getNode(0).failOver(replicated);
        fixture.acquireLock(contender);
    }

    /** After a failover and a failback, the server has its old run id, and state that lacks the last grant. */
    static void checkIdentityInState(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        SimNode node = fixture.getNode(0);
        SimClient holder = fixture.startClient(1000);
        DataSet replicated = node.getDataSet().createSnapshot();
        fixture.acquireAndPause(holder);
        node.failBack(node.getServer(), replicated);
        fixture.acquireLock(fixture.startClient(1000));
    }

    /** SWAPDB restores a voting state, and a client's acquire reaches it before its next heartbeat. */
    static void checkSessionPerBatch(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        SimClient contender = fixture.startClient(1000);
        restoreStateUnderHolder(fixture);
        fixture.acquireLock(contender);
    }

    /** One client has seen both states. A process that starts after it has met the restored one has seen neither. */
    static void checkReplacedIncarnationIsReset(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        SimClient witness = fixture.startClient(4000);
        restoreStateUnderHolder(fixture);
        witness.acquire(TRY_ONCE);
        fixture.runForMillis(200);
        fixture.acquireLock(fixture.startClient(4000));
    }

    /** The contender has seen only the state in between, so the restored incarnation is new to it and votes. */
    static void checkUnknownVoterWaits(ScenarioFixture fixture) {
        fixture.setNodeList(0);
        fixture.startClient(1000).crash();
        SimNode node = fixture.getNode(0);
        DataSet original = node.swapDatabase(node.createEmptyDataSet());
        SimClient contender = fixture.startClient(1000);
        fixture.acquireAndPause(fixture.startClient(1000));
        node.swapDatabase(original);
        fixture.acquireLock(contender);
    }

    /** Swaps in an empty database, lets a new client acquire on it, and swaps back. */
    private static void restoreStateUnderHolder(ScenarioFixture fixture) {
        SimNode node = fixture.getNode(0);
        long leaseMillis = fixture.cluster.limitations.getMaxLeaseNanos() / EventScheduler.MILLISECOND;
        DataSet original = node.swapDatabase(node.createEmptyDataSet());
        SimClient holder = fixture.startClient(leaseMillis);
        fixture.runUntil(() -> fixture.cluster.clients.stream().allMatch(client -> client.hasVoter(node)));
        fixture.runForMillis(1100);
        fixture.acquireAndPause(holder);
        node.swapDatabase(original);
    }
}
