package dev.redlock.chaos.history;

import static dev.redlock.chaos.history.LockVariant.EXCLUSIVE;
import static dev.redlock.chaos.history.LockVariant.FAIR;
import static dev.redlock.chaos.history.LockVariant.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.chaos.history.Event.Tag;
import dev.redlock.chaos.history.Violation.Rule;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule, on a history that keeps it and on one that breaks it. A lease lasts 1,000 and recovery may take 5,000. */
class CheckerTest {
    private final List<Event> events =
            new ArrayList<>(List.of(Event.at(0, Tag.START, Event.FORMAT, "<t>", 1000, 5000)));

    @Test
    void leasesMayTouchButNotOverlap() {
        addLease("a/1", EXCLUSIVE, "k", 0, 10, 20, 1);
        addLease("b/1", EXCLUSIVE, "k", 0, 20, 30, 2);
        addLease("b/2", EXCLUSIVE, "other", 0, 20, 30, 1);
        assertViolatedRules();
        addLease("c/1", EXCLUSIVE, "k", 0, 29, 40, 3);
        assertViolatedRules(Rule.OVERLAP);
    }

    @Test
    void aKilledHoldersLeaseLastsUntilItsPromisedEnd() {
        addEvent(0, Tag.REQUEST, "a/1", EXCLUSIVE, "k");
        addEvent(10, Tag.VALID, "a/1", 1, 900);
        addEvent(400, Tag.VALID, "a/1", 1, 1300);
        addLease("b/1", EXCLUSIVE, "k", 0, 1310, 1320, 3);
        assertViolatedRules();
        addLease("c/1", EXCLUSIVE, "k", 0, 1200, 1210, 2);
        assertViolatedRules(Rule.OVERLAP);
    }

    @Test
    void aFrozenHolderEndsWithItsPromiseAndMayBeRefused() {
        addLease("a/1", EXCLUSIVE, "k", 0, 10, 3000, 1);
        addLease("b/1", EXCLUSIVE, "k", 0, 1500, 1600, 2);
        addEvent(2990, Tag.REFUSED, "a/1", "k", 1);
        assertViolatedRules();
        addEvent(1550, Tag.REFUSED, "b/1", "k", 2);
        assertViolatedRules(Rule.VALID_HOLDER_REFUSED);
    }

    @Test
    void readersConflictOnlyWithWriters() {
        addLease("a/1", SHARED, "k", 0, 10, 100, 0);
        addLease("b/1", SHARED, "k", 0, 20, 30, 0);
        assertViolatedRules();
        addLease("c/1", LockVariant.WRITER, "k", 0, 50, 60, 1);
        assertViolatedRules(Rule.OVERLAP);
    }

    @Test
    void aMultiKeyLeaseHoldsEachOfItsKeys() {
        addLease("a/1", LockVariant.SEVERAL_KEYS, "x,y", 0, 10, 100, 1);
        addLease("b/1", LockVariant.SEVERAL_KEYS, "z,y", 0, 50, 60, 2);
        assertViolatedRules(Rule.OVERLAP);
    }

    @ParameterizedTest
    @ValueSource(longs = {5, 4, 0, 1L << 53})
    void tokensRise(long next) {
        addLease("a/1", LockVariant.HAND_OFF, "k", 0, 10, 20, 5);
        addLease("a/2", LockVariant.HAND_OFF, "k", 0, 30, 40, next);
        assertViolatedRules(Rule.TOKEN_ORDER);
    }

    @Test
    void eachWriteAddsOne() {
        addEvent(10, Tag.WROTE, "a/1", "k", 1, 1);
        addEvent(20, Tag.WROTE, "b/1", "k", 2, 2);
        assertViolatedRules();
        addEvent(30, Tag.WROTE, "c/1", "k", 2, 2);
        assertViolatedRules(Rule.LOST_UPDATE);
    }

    @Test
    void fairOrderCountsOnlyWhileStable() {
        addLease("a/1", FAIR, "k", 100, 900, 910, 2);
        addLease("b/1", FAIR, "k", 500, 600, 610, 1);
        assertViolatedRules();
        addEvent(50, Tag.STABLE);
        assertViolatedRules(Rule.FAIR_ORDER);
        addEvent(550, Tag.FAULT, "client-1", "frozen");
        assertViolatedRules();
    }

    @ParameterizedTest
    @EnumSource(names = {"HAND_OFF", "SHARED"})
    void aWaiterIsOvertakenForOneLeaseAtMost(LockVariant stream) {
        addEvent(0, Tag.STABLE);
        addEvent(100, Tag.REQUEST, "a/1", stream == SHARED ? LockVariant.WRITER : stream, "k");
        addEvent(3100, Tag.FAILED, "a/1", "busy");
        addLease("b/1", stream, "k", 600, 610, 620, 1);
        assertViolatedRules();
        addLease("b/2", stream, "k", 1200, 1210, 1220, 2);
        assertViolatedRules(Rule.STARVATION);
    }

    @Test
    void holdAtLeastOutlastsTheRelease() {
        addLease("a/1", LockVariant.HOLD_AT_LEAST, "k", 0, 10, 20, 1);
        addLease("b/1", LockVariant.HOLD_AT_LEAST, "k", 495, 505, 510, 2);
        assertViolatedRules();
        addLease("a/2", LockVariant.HOLD_AT_LEAST, "k", 900, 910, 920, 3);
        assertViolatedRules(Rule.HOLD_AT_LEAST);
    }

    @Test
    void onlyAForwardClockStepDuringAReservationShortensIt() {
        addLease("a/1", LockVariant.HOLD_AT_LEAST, "k", 100, 110, 120, 1);
        addLease("b/1", LockVariant.HOLD_AT_LEAST, "k", 200, 210, 220, 2);
        addEvent(90, Tag.FORWARD_CLOCK_STEP, 99);
        addEvent(211, Tag.FORWARD_CLOCK_STEP, 215);
        assertViolatedRules(Rule.HOLD_AT_LEAST);
        addEvent(150, Tag.FORWARD_CLOCK_STEP, 151);
        assertViolatedRules();

        addLease("c/1", EXCLUSIVE, "k", 0, 115, 116, 1);
        assertViolatedRules(Rule.OVERLAP, Rule.TOKEN_ORDER, Rule.HOLD_AT_LEAST);
    }

    @Test
    void holdAtMostEndsTheLease() {
        addEvent(0, Tag.REQUEST, "a/1", LockVariant.HOLD_AT_MOST, "k");
        addEvent(10, Tag.VALID, "a/1", 1, 510);
        assertViolatedRules();
        addEvent(520, Tag.VALID, "a/1", 1, 520);
        assertViolatedRules(Rule.HOLD_AT_MOST);
    }

    @Test
    void recoveryCountsFromTheHealingOrTheSurvivorsRelease() {
        addLease("a/1", EXCLUSIVE, "k", 0, 10, 300, 1);
        addEvent(100, Tag.HEALED);
        addLease("b/1", EXCLUSIVE, "k", 0, 1300, 1400, 2);
        assertThat(check().recoveryTimesNanos()).containsExactly(1000L);
        assertViolatedRules();
        addEvent(2000, Tag.HEALED);
        addEvent(7001, Tag.STOP);
        assertViolatedRules(Rule.RECOVERY);
    }

    @Test
    void aCrashIsAViolationAndItsTextStaysTextOnThePage() {
        addLease("a/1", EXCLUSIVE, "k", 0, 10, 20, 1);
        addEvent(15, Tag.ERROR, "client-1", "<script>\n\t100%");
        assertViolatedRules(Rule.ERROR);
        assertThat(TimelineRenderer.render(check()))
                .contains("&lt;script>  100%", "<circle")
                .doesNotContain("<script>", "<t>");
    }

    private void addLease(
            String name,
            LockVariant variant,
            String keys,
            long requestedAtNanos,
            long grantedAtNanos,
            long releasedAtNanos,
            long token) {
        addEvent(requestedAtNanos, Tag.REQUEST, name, variant, keys);
        addEvent(grantedAtNanos, Tag.VALID, name, token, grantedAtNanos + 990);
        addEvent(releasedAtNanos, Tag.RELEASE, name);
    }

    private void addEvent(long timeNanos, Tag tag, Object... fields) {
        events.add(Event.at(timeNanos, tag, fields));
    }

    private CheckResult check() {
        return Checker.check(
                new History(events.stream().map(Event::format).map(Event::parse).iterator()));
    }

    private void assertViolatedRules(Rule... rules) {
        assertThat(check().violations()).extracting(Violation::rule).containsExactly(rules);
    }
}
