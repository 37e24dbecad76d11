package dev.redlock.chaos.history;

/**
 * A violated rule.
 *
 * @param subject the key, or else the client
 */
public record Violation(Rule rule, long timeNanos, String subject, String detail) {

    public enum Rule {
        /** No two conflicting leases are valid at once. */
        OVERLAP,
        /** A later exclusive lease has a larger token, which is positive and below 2^53. */
        TOKEN_ORDER,
        /** Each write that the register stores adds one to the one before. */
        LOST_UPDATE,
        /** The register refuses no lease while it is valid. */
        VALID_HOLDER_REFUSED,
        /** Without faults, a fair lock serves in request order. */
        FAIR_ORDER,
        /** Without faults, neither hand-offs nor readers starve a waiter. */
        STARVATION,
        HOLD_AT_LEAST,
        HOLD_AT_MOST,
        /** Once faults end, each key is granted again in time. A cancelled future that kept its lease breaks this. */
        RECOVERY,
        /** No process crashes, and no call throws what it should not. */
        ERROR
    }
}
