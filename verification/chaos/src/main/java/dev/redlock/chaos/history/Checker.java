package dev.redlock.chaos.history;

import dev.redlock.chaos.history.Event.Tag;
import dev.redlock.chaos.history.Violation.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Checks a history against each {@link Rule}. */
public final class Checker {
    private final History history;
    private final List<Violation> violations = new ArrayList<>();
    private final List<Long> recoveryTimesNanos = new ArrayList<>();

    /** Start and end of each period without faults or their after-effects. */
    private final NavigableMap<Long, Long> stablePeriods = new TreeMap<>();

    private long orderedPairCount;

    private Checker(History history) {
        this.history = history;
        history.getEvents(Tag.STABLE)
                .forEach(event ->
                        stablePeriods.put(event.timeNanos(), history.findNextEventTime(Tag.FAULT, event.timeNanos())));
    }

    public static CheckResult check(History history) {
        Checker checker = new Checker(history);
        history.leasesByKey.forEach((key, leases) -> {
            checker.checkExclusion(key, leases);
            checker.checkTokensAndHoldTimes(key, leases);
        });
        history.requestsByKey.forEach(checker::checkOrder);
        checker.checkRegister();
        checker.checkRecovery();
        history.getEvents(Tag.ERROR)
                .forEach(error -> checker.report(Rule.ERROR, error.timeNanos(), error.getText(0), error.getText(1)));
        checker.violations.sort(Comparator.comparingLong(Violation::timeNanos));
        return new CheckResult(history, checker.violations, checker.recoveryTimesNanos, checker.orderedPairCount);
    }

    private void checkExclusion(String key, List<Attempt> leases) {
        List<Attempt> valid = new ArrayList<>();
        for (Attempt next : leases) {
            valid.removeIf(earlier -> earlier.getValidUntilNanos() <= next.grantedAtNanos);
            for (Attempt earlier : valid) {
                if (earlier.conflictsWith(next)) {
                    String detail = "%s was granted while %s had %s left"
                            .formatted(
                                    next.name,
                                    earlier.name,
                                    CheckResult.formatMillis(earlier.getValidUntilNanos() - next.grantedAtNanos));
                    report(Rule.OVERLAP, next.grantedAtNanos, key, detail);
                }
            }
            valid.add(next);
        }
    }

    private void checkTokensAndHoldTimes(String key, List<Attempt> leases) {
        long maxToken = 0;
        long reservedUntilNanos = Long.MIN_VALUE;
        long holdNanos = history.leaseNanos / 2;
        for (Attempt lease : leases.stream().filter(Attempt::isExclusive).toList()) {
            if (lease.token <= maxToken || lease.token >= 1L << 53) {
                report(
                        Rule.TOKEN_ORDER,
                        lease.grantedAtNanos,
                        key,
                        lease.name + " got " + lease.token + " after " + maxToken);
            }
            if (lease.grantedAtNanos < reservedUntilNanos
                    && !hasForwardClockStep(reservedUntilNanos - holdNanos, lease.grantedAtNanos)) {
                String early = CheckResult.formatMillis(reservedUntilNanos - lease.grantedAtNanos);
                report(Rule.HOLD_AT_LEAST, lease.grantedAtNanos, key, lease.name + " was granted " + early + " early");
            }
            if (lease.variant == LockVariant.HOLD_AT_MOST
                    && lease.promisedUntilNanos > lease.grantedAtNanos + holdNanos) {
                String excess = CheckResult.formatMillis(lease.promisedUntilNanos - lease.grantedAtNanos - holdNanos);
                report(
                        Rule.HOLD_AT_MOST,
                        lease.grantedAtNanos + holdNanos,
                        key,
                        lease.name + " was valid " + excess + " too long");
            }
            maxToken = Math.max(maxToken, lease.token);
            if (lease.variant == LockVariant.HOLD_AT_LEAST) {
                reservedUntilNanos = lease.requestedAtNanos + holdNanos;
            }
        }
    }

    /** A reservation is defined on the servers' wall clocks, and each step of a run is longer than the reservation. */
    private boolean hasForwardClockStep(long startNanos, long endNanos) {
        return history.getEvents(Tag.FORWARD_CLOCK_STEP).stream()
                .anyMatch(step -> step.timeNanos() <= endNanos && step.getNumber(0) >= startNanos);
    }

    /** Finds a waiter overtaken by a much later request. The margin allows for a request's transit time. */
    private void checkOrder(String key, List<Attempt> requests) {
        for (int i = 0; i < requests.size(); i++) {
            Attempt waiter = requests.get(i);
            long marginNanos = switch (waiter.variant) {
                case FAIR -> history.leaseNanos / 3;
                case HAND_OFF, SHARED, WRITER -> history.leaseNanos;
                default -> 0;
            };
            Map.Entry<Long, Long> stablePeriod = stablePeriods.floorEntry(waiter.requestedAtNanos);
            long answeredAtNanos = Math.min(waiter.grantedAtNanos, waiter.failedAtNanos);
            if (marginNanos == 0 || stablePeriod == null || answeredAtNanos == Attempt.NEVER) {
                continue;
            }
            long waitEndNanos =
                    Math.min(answeredAtNanos, waiter.requestedAtNanos + LockVariant.WAIT_LEASES * history.leaseNanos);
            long checkedUntilNanos = Math.min(waitEndNanos, stablePeriod.getValue());
            for (int j = i + 1; j < requests.size() && requests.get(j).requestedAtNanos < checkedUntilNanos; j++) {
                Attempt later = requests.get(j);
                if (later.requestedAtNanos > waiter.requestedAtNanos + marginNanos && later.conflictsWith(waiter)) {
                    orderedPairCount++;
                    if (later.grantedAtNanos < checkedUntilNanos) {
                        String detail = "%s overtook %s, which was requested %s earlier"
                                .formatted(
                                        later.name,
                                        waiter.name,
                                        CheckResult.formatMillis(later.requestedAtNanos - waiter.requestedAtNanos));
                        report(
                                waiter.variant == LockVariant.FAIR ? Rule.FAIR_ORDER : Rule.STARVATION,
                                later.grantedAtNanos,
                                key,
                                detail);
                        break;
                    }
                }
            }
        }
    }

    private void checkRegister() {
        Map<String, Long> values = new HashMap<>();
        for (Event write : history.getEvents(Tag.WROTE)) {
            long before = values.getOrDefault(write.getText(1), 0L);
            if (write.getNumber(3) != before + 1) {
                String detail = write.getText(0) + " wrote " + write.getNumber(3) + " over " + before;
                report(Rule.LOST_UPDATE, write.timeNanos(), write.getText(1), detail);
            }
            values.put(write.getText(1), write.getNumber(3));
        }
        for (Event refusal : history.getEvents(Tag.REFUSED)) {
            if (refusal.timeNanos() < history.getAttempt(refusal).getValidUntilNanos()) {
                report(
                        Rule.VALID_HOLDER_REFUSED,
                        refusal.timeNanos(),
                        refusal.getText(1),
                        refusal.getText(0) + " was refused");
            }
        }
    }

    private void checkRecovery() {
        for (Event healed : history.getEvents(Tag.HEALED)) {
            long maxWaitNanos = 0;
            for (Map.Entry<String, List<Attempt>> key : history.leasesByKey.entrySet()) {
                long waitNanos = measureWaitAfter(healed.timeNanos(), key.getValue());
                if (waitNanos > history.recoveryLimitNanos) {
                    report(
                            Rule.RECOVERY,
                            healed.timeNanos(),
                            key.getKey(),
                            "no grant for " + CheckResult.formatMillis(waitNanos));
                }
                maxWaitNanos = Math.max(maxWaitNanos, waitNanos);
            }
            recoveryTimesNanos.add(maxWaitNanos);
        }
    }

    /** From the healing, or the release of a holder that outlived the faults, to the next exclusive grant. */
    private long measureWaitAfter(long healedAtNanos, List<Attempt> leases) {
        long freeAtNanos = healedAtNanos;
        for (Attempt lease : leases) {
            if (lease.isExclusive() && lease.grantedAtNanos >= healedAtNanos) {
                return Math.max(0, lease.grantedAtNanos - freeAtNanos);
            }
            if (lease.isExclusive() && lease.releasedAtNanos <= lease.promisedUntilNanos) {
                freeAtNanos = Math.max(freeAtNanos, lease.releasedAtNanos);
            }
        }
        return history.endNanos - freeAtNanos;
    }

    private void report(Rule rule, long timeNanos, String subject, String detail) {
        violations.add(new Violation(rule, timeNanos, subject, detail));
    }
}
