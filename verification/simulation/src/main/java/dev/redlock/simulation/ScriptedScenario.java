package dev.redlock.simulation;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** For each rule that looks optional, a schedule that violates an invariant without it, as scripts/mutate shows. */
@SuppressWarnings("ImmutableEnumChecker") // A reference to a static method has no state.
enum ScriptedScenario {
    NO_REPLAY(AdmissionSchedules::checkNoReplay),
    OTHER_RUN_IS_STALE(AdmissionSchedules::checkOtherRunIsStale),
    EMPTY_NODES_WAIT(AdmissionSchedules::checkEmptyNodesWait),
    WAIT_COVERS_LONGEST_LEASE(AdmissionSchedules::checkWaitCoversLongestLease),
    CLOSED_LEASE_IS_IGNORED(AdmissionSchedules::checkClosedLeaseIsIgnored),
    RECOVERING_NODE_ONLY_EXTENDS(AdmissionSchedules::checkRecoveringNodeOnlyExtends),
    WAIT_ON_OWN_CLOCK(AdmissionSchedules::checkWaitOnOwnClock),
    IDENTITY_PER_BATCH(AdmissionSchedules::checkIdentityPerBatch),
    IDENTITY_IN_STATE(AdmissionSchedules::checkIdentityInState),
    SESSION_PER_BATCH(AdmissionSchedules::checkSessionPerBatch),
    REPLACED_INCARNATION_IS_RESET(AdmissionSchedules::checkReplacedIncarnationIsReset),
    UNKNOWN_VOTER_WAITS(AdmissionSchedules::checkUnknownVoterWaits),
    RECORD_OUTLIVES_LOCK_KEY(RecordSchedules::checkRecordOutlivesLockKey),
    NO_EXPIRY_BY_WALL_CLOCK(RecordSchedules::checkNoExpiryByWallClock),
    SWEEPER_OBSERVES_WHOLE_SPAN(RecordSchedules::checkSweeperObservesWholeSpan),
    OWNER_PER_ATTEMPT(RecordSchedules::checkOwnerPerAttempt),
    SEQUENCE_INCREASES(RecordSchedules::checkSequenceIncreases),
    INVALID_STAYS_INVALID(RecordSchedules::checkInvalidStaysInvalid),
    WAITER_RECOVERY(RecordSchedules::checkWaiterRecovery),
    LATER_CALLER_RECOVERY(RecordSchedules::checkLaterCallerRecovery),
    START_WAITS_FOR_OVERDUE_RECORDS(RecordSchedules::checkStartWaitsForOverdueRecords),
    ORPHANED_LOCK_KEY_IS_DELETED(RecordSchedules::checkOrphanedLockKeyIsDeleted),
    RETRY_AFTER_RESET(RecordSchedules::checkRetryAfterReset),
    NEW_ROUND_AFTER_WAIT(TokenSchedules::checkNewRoundAfterWait),
    QUORUM_OF_VOTERS(TokenSchedules::checkQuorumOfVoters),
    TOKEN_FLOOR(TokenSchedules::checkTokenFloor),
    FAST_CLOCK_IS_BOUNDED(TokenSchedules::checkFastClockIsBounded),
    DELAYED_CLOCK_SAMPLE(TokenSchedules::checkDelayedClockSample),
    SLOW_CLOCK_IS_BOUNDED(TokenSchedules::checkSlowClockIsBounded),
    RESERVED_BEFORE_GRANT(ReservationSchedules::checkReservedBeforeGrant),
    RESERVATION_NEEDS_QUORUM(ReservationSchedules::checkReservationNeedsQuorum),
    RESERVATION_IS_COPIED(ReservationSchedules::checkReservationIsCopied),
    RESERVATION_IS_WITHDRAWN(ReservationSchedules::checkReservationIsWithdrawn),
    WITHDRAWAL_IS_REMEMBERED(ReservationSchedules::checkWithdrawalIsRemembered),
    LATE_RESERVATION_IS_DECLINED(ReservationSchedules::checkLateReservationIsDeclined),
    RESERVATION_IS_CAPPED(ReservationSchedules::checkReservationIsCapped),
    LATER_LIST_INTERSECTS(NodeListSchedules::checkLaterListIntersects),
    DEADLINE_FOLLOWS_QUORUM_RULE(NodeListSchedules::checkDeadlineFollowsQuorumRule),
    UNSAFE_LIST_IS_REJECTED(NodeListSchedules::checkUnsafeListIsRejected),
    SUSPENDED_LIST_IS_REFUSED(NodeListSchedules::checkSuspendedListIsRefused),
    RETIREMENT_NEEDS_INTERSECTION(NodeListSchedules::checkRetirementNeedsIntersection),
    RETIREMENT_WAITS_FOR_LEASE(NodeListSchedules::checkRetirementWaitsForLease),
    RETIREMENT_RAISES_FLOOR(NodeListSchedules::checkRetirementRaisesFloor),
    RETIREMENT_COPIES_RESERVATIONS(NodeListSchedules::checkRetirementCopiesReservations),
    CLOSE_DEREGISTERS(NodeListSchedules::checkCloseDeregisters),
    WARNING_LASTS_UNTIL_REMOVAL(NodeListSchedules::checkWarningLastsUntilRemoval),
    MEMBERS_MATCH_BY_RUN_ID(NodeListSchedules::checkMembersMatchByRunId),
    LATER_LIST_IS_RETIRED(NodeListSchedules::checkLaterListIsRetired),
    INHERITED_LIST_COUNTS(NodeListSchedules::checkInheritedListCounts),
    CLOSE_KEEPS_INHERITED_LIST(NodeListSchedules::checkCloseKeepsInheritedList),
    READERS_QUEUE_BEHIND_WRITER(QueueSchedules::checkReadersQueueBehindWriter),
    QUEUE_UP_TO_FIRST_BUSY_KEY(QueueSchedules::checkQueueUpToFirstBusyKey),
    FAIR_WRITER_BEHIND_READER(QueueSchedules::checkFairWriterBehindReader);

    private final Consumer<ScenarioFixture> steps;

    ScriptedScenario(Consumer<ScenarioFixture> steps) {
        this.steps = steps;
    }

    static ScriptedScenario findByName(String name) {
        return Arrays.stream(values())
                .filter(scenario -> scenario.toString().equals(name))
                .findAny()
                .orElseThrow(() ->
                        new IllegalArgumentException("The schedule " + name + " is not one of " + List.of(values())));
    }

    void run(@Nullable Consumer<String> traceSink) {
        ScenarioFixture fixture = new ScenarioFixture(new EventScheduler(traceSink));
        fixture.cluster.oracle.disableExemptions();
        steps.accept(fixture);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
