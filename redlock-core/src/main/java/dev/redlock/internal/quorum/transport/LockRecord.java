package dev.redlock.internal.quorum.transport;

/**
 * A node's record of one holder.
 *
 * @param owner unique to one attempt
 * @param sequence rises with each round of that attempt
 * @param spanMillis the lifetime of the lock key; if above {@code leaseSpanMillis}, the record is a reservation too
 * @param leaseSpanMillis how long a client must observe this sequence number to end the lease; 0 after the release
 * @param releaseDelayMillis if positive, the holder does not wait for its release, which takes at most this long
 * @param wallDeadlineMillis the sender's wall clock plus {@code spanMillis}, which the stored format requires
 * @param token with {@code sinceMillis} and {@code processName}, only for operators
 */
public record LockRecord(
        boolean shared,
        String owner,
        long sequence,
        long spanMillis,
        long leaseSpanMillis,
        long releaseDelayMillis,
        long wallDeadlineMillis,
        long token,
        long sinceMillis,
        String processName) {

    /** Returns an id that changes with each renewal. */
    public String getId() {
        return owner + "/" + sequence;
    }

    public boolean isReservation() {
        return spanMillis > leaseSpanMillis;
    }

    /** Returns a copy for another node, whose reservation has the given time left. */
    public LockRecord withReservedMillis(long reservedMillis) {
        return new LockRecord(
                shared,
                owner,
                sequence,
                Math.max(reservedMillis, leaseSpanMillis),
                leaseSpanMillis,
                releaseDelayMillis,
                wallDeadlineMillis,
                token,
                sinceMillis,
                processName);
    }
}
