package dev.redlock.spi;

/** The optional features of a store. Every store supports the exclusive lock on one key. */
public enum Capability {
    /** Grants claims in the order of {@link ClaimRequest#sinceNanos()}. */
    FAIR,
    /** Supports {@link LockMode#SHARED}. */
    SHARED,
    /** Grants a claim on several keys atomically. */
    SEVERAL_KEYS,
    /** Supports {@link Claim#reserve}. */
    HOLD_AT_LEAST
}
