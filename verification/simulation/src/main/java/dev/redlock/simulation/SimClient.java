package dev.redlock.simulation;

import dev.redlock.LockInspector;
import dev.redlock.internal.client.DefaultLockClient;
import dev.redlock.internal.quorum.QuorumStore;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A process that runs the shipped client. */
final class SimClient {

    enum State {
        STARTING,
        READY,
        /** Its start-up has failed, and it closes. */
        REJECTED,
        CLOSING,
        CLOSED,
        CRASHED
    }

    final String name;
    final ClientSettings settings;
    final long startedAtNanos;
    final VirtualLoop loop;
    final List<SimTransport> transports = new ArrayList<>();
    final ClientModel model;
    final DefaultLockClient locks;

    /** The acquires that wait, or whose lease is not closed. */
    final List<SimAcquire> openAcquires = new ArrayList<>();

    private final SimCluster cluster;
    private final EventScheduler scheduler;
    private final QuorumStore store;
    private State state = State.STARTING;
    private @Nullable String startupFailure;
    private long clockErrorNanos;
    private long resumedAtNanos;
    private int acquireCount;

    /** The monotonic clock runs at {@code clockRate} times true speed. */
    SimClient(SimCluster cluster, String name, ClientSettings settings, double clockRate, long clockErrorNanos) {
        this.cluster = cluster;
        this.scheduler = cluster.scheduler;
        this.name = name;
        this.settings = settings;
        this.clockErrorNanos = clockErrorNanos;
        this.startedAtNanos = scheduler.getNanos();
        this.model = new ClientModel(this, scheduler, cluster.limitations);
        RandomGenerator random = cluster.random.splitGenerator();
        // Some monotonic clocks overflow during the run.
        long originNanos = cluster.random.isOneIn(4)
                ? Long.MAX_VALUE - cluster.random.nextLong(4 * settings.leaseNanos())
                : random.nextLong();
        this.loop = new VirtualLoop(scheduler, originNanos, clockRate, this::updateDeadlines);
        settings.nodes().forEach(node -> transports.add(new SimTransport(cluster, this, node)));
        scheduler.trace(() -> name + " starts on " + settings + ", clock rate " + clockRate + ", clock error "
                + EventScheduler.formatMillis(clockErrorNanos));
        StoreContext context = new StoreContext(loop, this::getWallMicros, random, name);
        this.store = new QuorumStore(context, List.copyOf(transports), Duration.ofNanos(settings.leaseNanos()), false);
        this.locks = (DefaultLockClient) LockClients.create(context, _ -> store);
        var _ = locks.getReadiness().whenComplete((_, failure) -> onStartupCompleted(failure));
    }

    private long getWallMicros() {
        return (scheduler.getWallNanos() + clockErrorNanos) / 1000;
    }

    private void onStartupCompleted(@Nullable Throwable failure) {
        if (state != State.STARTING) {
            return;
        }
        if (failure == null) {
            state = State.READY;
            scheduler.trace(() -> name + " is ready");
        } else {
            state = State.REJECTED;
            startupFailure = String.valueOf(failure.getCause());
            scheduler.trace(() -> name + " fails to start: " + startupFailure);
            cluster.onStartupFailed(this, failure);
            loop.scheduleInProcess(0, this::close);
        }
    }

    State getState() {
        return state;
    }

    boolean isReady() {
        return state == State.READY;
    }

    /** Returns whether the application may call the client. */
    boolean isOpen() {
        return state == State.STARTING || state == State.READY;
    }

    @Nullable
    String getStartupFailure() {
        return startupFailure;
    }

    LockInspector.Store getStatus() {
        return locks.inspector().store();
    }

    /** Returns whether the node is a voter, and this client knows that. */
    boolean hasVoter(SimNode node) {
        return node.isVoter()
                && getStatus().nodes().get(settings.nodes().indexOf(node)).state() == LockInspector.NodeState.VOTER;
    }

    SimTransport getTransport(int index) {
        return transports.get(index);
    }

    SimAcquire acquire(AcquireSpec spec) {
        return new SimAcquire(cluster, this, name + "#" + ++acquireCount, spec);
    }

    private void updateDeadlines() {
        for (int i = 0; i < openAcquires.size(); i++) {
            openAcquires.get(i).updateDeadline();
        }
    }

    long getClockErrorNanos() {
        return clockErrorNanos;
    }

    void stepClock(long stepNanos) {
        scheduler.trace(() -> "! " + name + " steps its wall clock by " + EventScheduler.formatMillis(stepNanos));
        clockErrorNanos += stepNanos;
    }

    void pause() {
        scheduler.trace(() -> "! " + name + " is paused");
        loop.pause();
    }

    void resume() {
        scheduler.trace(() -> "! " + name + " resumes");
        resumedAtNanos = scheduler.getNanos();
        loop.resume();
    }

    boolean isRunningSince(long sinceNanos) {
        return loop.isRunning() && resumedAtNanos <= sinceNanos;
    }

    /** Its open leases count until they expire, because a write that it sent under one may be in flight. */
    void crash() {
        scheduler.trace(() -> "! " + name + " crashes");
        terminate(State.CRASHED);
    }

    /** Runs the steps of {@code LockClient.close()}, which cannot be called here because it blocks. */
    void close() {
        if (state == State.CLOSING || state == State.CLOSED || state == State.CRASHED) {
            return;
        }
        scheduler.trace(() -> "! " + name + " closes");
        state = State.CLOSING;
        model.onStopping();
        var _ = locks.releaseAll()
                .thenComposeAsync(_ -> store.stop(), loop.getCompletionExecutor())
                .thenRunAsync(() -> terminate(State.CLOSED), loop.getCompletionExecutor());
    }

    private void terminate(State finalState) {
        model.onStopping();
        state = finalState;
        loop.close();
        cluster.clients.remove(this);
    }

    @Override
    public String toString() {
        return name;
    }
}
