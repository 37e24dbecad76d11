package dev.redlock.store.common;

import dev.redlock.LockClient;
import dev.redlock.spi.Capability;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.StoreContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A queue in memory, whose intermediate states and write rate a test can control. Clients may share it. */
class FakeSessionQueue implements SessionQueue {
    private static final Duration LEASE = Duration.ofSeconds(10);

    private final List<Entry> entries = new ArrayList<>();
    private final List<List<Entry>> history = new ArrayList<>();
    private TokenRange tokenRange = TokenRange.NONE;
    private long position;

    LockClient connect(Duration wallClockOffset) {
        StoreContext system = LockClients.createContext();
        StoreContext context = system.withWallClock(() -> system.getWallMicros() + wallClockOffset.toNanos() / 1000);
        return LockClients.awaitReadyOrClose(LockClients.create(
                context, _ -> new BlockingStore(context, "fake", new SessionBackend(context, this, LEASE), LEASE, "")));
    }

    /** Returns the entries after each write. */
    synchronized List<List<Entry>> getHistory() {
        return List.copyOf(history);
    }

    /** Simulates writes to other keys. */
    synchronized void advancePosition(int writeCount) {
        position += writeCount;
    }

    @Override
    public synchronized QueueSnapshot addEntries(List<EntryId> ids, String text, List<String> snapshotKeys) {
        position++;
        ids.forEach(id -> entries.add(new Entry(id, position, 1, text)));
        history.add(List.copyOf(entries));
        return readSnapshot(snapshotKeys);
    }

    @Override
    public synchronized void removeEntries(List<EntryId> ids) {
        position++;
        entries.removeIf(entry -> ids.contains(entry.id()));
        history.add(List.copyOf(entries));
    }

    @Override
    public synchronized QueueSnapshot readSnapshot(List<String> keys) {
        return new QueueSnapshot(
                entries.stream()
                        .filter(entry -> keys.contains(entry.id().key()))
                        .toList(),
                position,
                tokenRange);
    }

    @Override
    public synchronized boolean containsEntry(EntryId id) {
        return entries.stream().anyMatch(entry -> entry.id().equals(id));
    }

    @Override
    public synchronized void replaceTokenRange(TokenRange expected, long newStart) {
        if (tokenRange.equals(expected)) {
            tokenRange = new TokenRange(newStart, ++position, position);
        }
    }

    @Override
    public Runnable watchEntry(EntryId id, Runnable callback) {
        return () -> {};
    }

    @Override
    public Set<Capability> getCapabilities() {
        return Set.of();
    }

    @Override
    public Session sendHeartbeat() throws InterruptedException {
        return new Session(1, System.nanoTime() + LEASE.toNanos(), LEASE.dividedBy(3));
    }

    @Override
    public Reservation addReservation(EntryId grantEntry, List<EntryId> ids, String text, Duration duration) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
