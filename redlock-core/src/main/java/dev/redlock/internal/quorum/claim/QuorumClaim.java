package dev.redlock.internal.quorum.claim;

import dev.redlock.LockUnavailableException;
import dev.redlock.internal.quorum.membership.Membership;
import dev.redlock.internal.quorum.membership.Node;
import dev.redlock.internal.quorum.membership.TokenAllocator.TokenBlock;
import dev.redlock.internal.quorum.transport.NodeRequest.QueueAction;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.Refusal;
import dev.redlock.spi.support.TokenRule;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One claim's attempts, one after another, and the removal of what each has written. */
final class QuorumClaim implements Claim, AcquireRound.Listener {
    private static final int MAX_ROUNDS = 16;
    private static final int MAX_SPLIT_RETRIES = 6;
    private static final long MAX_TOKEN_OFFSET_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long MIN_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long REVALIDATION_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private enum Phase {
        /** The nodes have nothing of this claim, or have been asked to remove it. */
        IDLE,
        VOTING,
        /** Refused, with an entry in the wait queue. */
        WAITING,
        HOLDING,
        RELEASED;

        boolean canTransitionTo(Phase next) {
            return switch (this) {
                case IDLE, WAITING -> next == VOTING || next == RELEASED;
                case VOTING -> next != VOTING;
                case HOLDING -> next == RELEASED;
                case RELEASED -> false;
            };
        }
    }

    private final ClaimRequest request;
    private final Listener listener;
    private final ClaimServices services;
    private final Membership membership;
    private final EventLoop loop;
    private final @Nullable QueueRegistration registration;
    private final InFlightLimiter.Permit acquirePermit;
    private final boolean contended;

    private Phase phase = Phase.IDLE;
    private @Nullable AcquireAttempt attempt;
    private @Nullable AcquireRound round;
    private @Nullable HeldGrant grant;
    private EventLoop.Timer retryTimer = EventLoop.Timer.NONE;
    private int requestedTokenCount;
    private int splitCount;
    private int reconnectRetryCount;
    private boolean backgroundRelease;

    QuorumClaim(ClaimRequest request, Listener listener, ClaimServices services) {
        this.request = request;
        this.listener = listener;
        this.services = services;
        this.membership = services.membership();
        this.loop = services.context().loop();
        this.registration = !request.queues()
                ? null
                : new QueueRegistration(
                        services.queueClock().computeTimestampMicros(request.sinceNanos()),
                        services.ids().generateId(),
                        membership,
                        services.registry(),
                        loop,
                        listener::onWakeUp);
        // A fair waiter needs its queue entry on a majority from the start.
        this.contended = request.queues()
                && !request.fair()
                && services.contention().isContended(request.keys(), loop.nanoTime());
        this.acquirePermit =
                services.acquireLimiter().createPermit(request.keys().size(), this::startAttempt);
    }

    private void transitionTo(Phase next) {
        if (!phase.canTransitionTo(next)) {
            throw new IllegalStateException("A claim cannot go from phase " + phase + " to " + next);
        }
        phase = next;
        if (next != Phase.VOTING) {
            acquirePermit.release();
        }
    }

    @Override
    public boolean enableBackgroundRelease() {
        backgroundRelease = true;
        return true;
    }

    @Override
    public void attemptAcquire(int tokenCount) {
        requestedTokenCount = tokenCount;
        splitCount = 0;
        reconnectRetryCount = 0;
        acquirePermit.acquire();
    }

    private void startAttempt() {
        if (phase == Phase.WAITING) {
            getAttempt().getNodeStates().forEach(this::rollBack);
        }
        transitionTo(Phase.VOTING);
        if (registration != null) {
            registration.onAttemptStarted();
        }
        InitialFanOut fanOut = !contended
                ? InitialFanOut.ADAPTIVE
                : attempt == null ? InitialFanOut.ONE_NODE : InitialFanOut.MINIMAL_QUORUM;
        attempt = new AcquireAttempt(
                request,
                services.ids().generateId(),
                membership.getNodes(),
                services.context(),
                services.config(),
                services.expiryTracker(),
                () -> backgroundRelease ? services.selector().estimateReleaseDelayMillis() : 0);
        startRound(fanOut);
    }

    private void startRound(InitialFanOut fanOut) {
        TokenBlock tokens = request.mode().isShared() ? TokenBlock.NONE : proposeTokens();
        if (tokens.getLast() + 1 >= TokenRule.TOKEN_LIMIT) {
            failAttempt("tokens have reached 2^53, so most wall clocks are or were centuries ahead");
            return;
        }
        round = new AcquireRound(
                getAttempt(),
                getAttempt().createAcquire(tokens, getQueueEntry()),
                new VoteCounter(membership, request.queues()),
                services.selector(),
                loop,
                this);
        round.start(fanOut);
    }

    private TokenBlock proposeTokens() {
        // From round 3, add the elapsed time to the token, because a client with a faster clock keeps raising the
        // counter.
        long offsetNanos = getAttempt().getRoundCount() < 2
                ? 0
                : Math.min(
                        loop.nanoTime() - getAttempt().getStartNanos(),
                        Math.min(MAX_TOKEN_OFFSET_NANOS, services.config().leaseNanos() / 4));
        return services.tokens()
                .proposeBlock(
                        requestedTokenCount,
                        offsetNanos / 1000,
                        services.selector().getAverageRoundNanos());
    }

    @Override
    public void onNodeResponse(AcquireAttempt source, NodeAttemptState nodeState, NodeResponse response) {
        if (response instanceof NodeResponse.Recorded recorded) {
            services.tokens().recordObservedToken(recorded.maxToken());
        } else if (response instanceof NodeResponse.Busy busy) {
            services.queueClock().recordObservedTimestamp(busy.newestQueueTimestamp());
        }
        if (registration == null || source != attempt || phase == Phase.IDLE || phase == Phase.RELEASED) {
            return;
        }
        if (response instanceof NodeResponse.Busy || response instanceof NodeResponse.Failure) {
            registration.markQueued(nodeState.getNode());
        } else if (response instanceof NodeResponse.Recorded) {
            registration.markFree(nodeState.getNode());
        }
        if (phase == Phase.WAITING) {
            rollBack(nodeState);
        }
    }

    @Override
    public void onVoteResult(VoteResult result) {
        switch (result) {
            case VoteResult.Granted() -> onGranted();
            case VoteResult.TokenRejected() -> onTokenRejected();
            case VoteResult.Busy(Refusal refusal) -> onBusy(refusal);
            case VoteResult.Split(Refusal refusal) -> onSplit(refusal);
            case VoteResult.Unavailable(String detail) -> onUnavailable(detail);
        }
    }

    private void onGranted() {
        HeldGrant granted = new HeldGrant(getAttempt(), request.keys().size(), services, listener);
        if (granted.getDeadlineNanos() - loop.nanoTime() <= 0) {
            failAttempt("the nodes took longer than the lease to respond");
            return;
        }
        TokenBlock tokens = getAttempt().getTokens();
        services.tokens().recordObservedToken(tokens.getLast());
        transitionTo(Phase.HOLDING);
        grant = granted;
        services.registry().addHolder(granted);
        listener.onGranted(tokens.first(), tokens.count(), granted.getDeadlineNanos());
    }

    private void onTokenRejected() {
        if (getAttempt().getRoundCount() < MAX_ROUNDS) {
            services.onTokenRetry().run();
            startRound(InitialFanOut.ADAPTIVE);
        } else {
            failAttempt("other clients proposed higher tokens in each of " + MAX_ROUNDS + " rounds");
        }
    }

    private void onBusy(Refusal refusal) {
        if (registration == null) {
            abandonAttempt();
        } else {
            transitionTo(Phase.WAITING);
            // A node that has not responded will most likely refuse too, and then there is nothing to roll back.
            for (NodeAttemptState nodeState : getAttempt().getNodeStates()) {
                if (!nodeState.isAwaitingResponse()) {
                    rollBack(nodeState);
                }
                nodeState.getNode().getChannel().subscribe(services.ids().getClientId());
            }
            registration.startWaiting();
        }
        listener.onBusy(refusal);
    }

    /** If all callers that try once at the same moment reported busy, a job that each of them skips would never run. */
    private void onSplit(Refusal refusal) {
        if (++splitCount > MAX_SPLIT_RETRIES) {
            onBusy(refusal);
            return;
        }
        long roundNanos =
                Math.max(MIN_BACKOFF_NANOS, loop.nanoTime() - getAttempt().getStartNanos());
        abandonAttempt();
        long backoffNanos = services.jitter().nextLong(Math.min(MAX_BACKOFF_NANOS, roundNanos << splitCount));
        retryTimer = loop.schedule(backoffNanos, acquirePermit::acquire);
    }

    /** A connection that the server had closed says nothing about the server, so the attempt is repeated on a new one. */
    private void onUnavailable(String detail) {
        int usableNodes = membership.selectNodes(node -> node.isVoter() || node.isRevalidating());
        // Each connection may be found closed in a different attempt.
        if (++reconnectRetryCount > membership.getNodes().size()
                || !membership.getQuorumRule().isQuorum(usableNodes)) {
            failAttempt(detail);
            return;
        }
        abandonAttempt();
        retryTimer = loop.schedule(0, this::retryAfterRevalidation);
    }

    private void retryAfterRevalidation() {
        if (membership.selectNodes(Node::isRevalidating) == 0
                || membership.getQuorumRule().isQuorum(membership.selectNodes(Node::isVoter))) {
            acquirePermit.acquire();
        } else {
            retryTimer = loop.schedule(REVALIDATION_POLL_NANOS, this::retryAfterRevalidation);
        }
    }

    /** A waiter that cannot reach a quorum removes its queue entry, or it would delay those who can. */
    private void failAttempt(String detail) {
        abandonAttempt();
        listener.onUnavailable(detail);
    }

    private void abandonAttempt() {
        transitionTo(Phase.IDLE);
        var _ = createReleaseRound(() -> {}).removeRecords(registration, false);
    }

    /** Removes what a refused attempt has written on one node, and keeps the queue entry there. */
    private void rollBack(NodeAttemptState nodeState) {
        if (nodeState.prepareRelease() && registration != null) {
            registration.markQueued(nodeState.getNode());
            QueueAction action = request.mode().isShared() ? QueueAction.KEEP_AS_READER : QueueAction.KEEP_AS_WRITER;
            nodeState.getNode().getChannel().send(getAttempt().createRelease(getQueueEntry(), action), _ -> {});
        }
    }

    @Override
    public void renew() {
        if (phase == Phase.HOLDING) {
            cancelRound();
            Objects.requireNonNull(grant).renew();
        }
    }

    @Override
    public CompletableFuture<Void> reserve(long durationNanos) {
        if (phase != Phase.HOLDING) {
            return CompletableFuture.failedFuture(new LockUnavailableException("the lock was released"));
        }
        CompletableFuture<Void> reserved = Objects.requireNonNull(grant).reserve(durationNanos);
        if (!reserved.isDone()) {
            cancelRound();
        }
        return reserved;
    }

    @Override
    public void release(long keepNanos, Runnable onComplete) {
        transitionTo(Phase.RELEASED);
        retryTimer.cancel();
        if (grant != null) {
            grant.close();
            services.registry().removeHolder(grant);
        }
        if (attempt == null) {
            onComplete.run();
        } else if (grant != null && keepNanos > 0) {
            createReleaseRound(onComplete).retainRecords(keepNanos, getQueueEntry());
            if (grant.mayBeReservedAfter(keepNanos + services.config().leaseNanos())) {
                // A node that is down keeps a nested lock's longer reservation, and only a release is sent again.
                loop.schedule(keepNanos, () -> createReleaseRound(() -> {}).withdrawReservation(""));
            }
        } else if (grant != null && grant.mayBeReservedAfter(0)) {
            createReleaseRound(onComplete).withdrawReservation(getQueueEntry());
        } else {
            ReleaseRound release = createReleaseRound(onComplete);
            if (release.removeRecords(registration, backgroundRelease) && grant != null) {
                services.selector().scheduleHedge(release, loop.nanoTime());
            }
        }
        if (registration != null) {
            registration.close();
        }
    }

    private ReleaseRound createReleaseRound(Runnable onComplete) {
        cancelRound();
        return new ReleaseRound(getAttempt(), membership, this::onWaitersFound, onComplete);
    }

    private void onWaitersFound(long newestQueueTimestamp) {
        services.contention().recordContention(request.keys(), loop.nanoTime());
        services.queueClock().recordObservedTimestamp(newestQueueTimestamp);
    }

    private void cancelRound() {
        if (round != null) {
            round.cancel();
            round = null;
        }
    }

    private AcquireAttempt getAttempt() {
        return Objects.requireNonNull(attempt);
    }

    private String getQueueEntry() {
        return registration == null ? "" : registration.getEntry();
    }
}
