package dev.redlock.spi;

/**
 * Why a claim is busy, and what the client may conclude from it.
 *
 * @param detail such as "held by 12@host"
 * @param firstBusyKeyIndex the first of the claim's keys that is held or awaited by another claim; 0 if unknown
 * @param releaseDelayNanos if positive, the holder's release may be in flight, for at most this long
 * @param pollDelayNanos if positive, the store keeps the queue entry and wakes the claim, so it need not poll sooner
 */
public record Refusal(String detail, int firstBusyKeyIndex, long releaseDelayNanos, long pollDelayNanos) {

    public Refusal(String detail) {
        this(detail, 0, 0, 0);
    }
}
