package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.Registration;
import dev.redlock.internal.quorum.transport.Registration.Status;
import dev.redlock.spi.support.ClockDrift;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Another node list or lease that clients have registered, as each of this client's nodes last reported it. */
final class RegisteredList {
    /** Several heartbeat intervals, so that a running client is rarely suspended. Suspending one is still safe. */
    private static final long MIN_SUSPENSION_DELAY_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** What tells one registration's clients from another's. */
    record Key(List<String> addresses, long leaseMillis) {}

    /**
     * One node's registrations of this list.
     *
     * @param sinceNanos from when this client has seen them unchanged, in one session
     */
    private record Observation(List<Registration> registrations, NodeRequest.Session session, long sinceNanos) {
        boolean hasActive() {
            return registrations.stream().anyMatch(registration -> registration.status() == Status.ACTIVE);
        }

        boolean isClosed() {
            return !registrations.isEmpty()
                    && registrations.stream()
                            .allMatch(registration ->
                                    registration.status() == Status.CLOSED && !registration.inherited());
        }
    }

    private final Key key;
    private final List<Node> nodes;
    private final List<String> ownAddresses;
    private final @Nullable Observation[] observations;
    private long changedNanos;
    private boolean earlier;

    RegisteredList(Key key, List<Node> nodes, List<String> ownAddresses) {
        this.key = key;
        this.nodes = nodes;
        this.ownAddresses = ownAddresses;
        this.observations = new Observation[nodes.size()];
    }

    Key getKey() {
        return key;
    }

    /** Returns whether any node has had this list before this client's, so that its clients may not know of ours. */
    boolean isEarlier() {
        return earlier;
    }

    /** Returns when an observation last changed in a way that could show a running client. */
    long getChangedNanos() {
        return changedNanos;
    }

    void recordObservation(
            Node node, NodeRequest.Session session, List<Registration> registrations, boolean first, long nowNanos) {
        earlier |= first;
        Observation previous = observations[node.getIndex()];
        boolean sameSession = previous != null && previous.session().equals(session);
        // Another client that removes inactive registrations does not interrupt this client's wait.
        boolean unchanged = previous != null
                && sameSession
                && previous.registrations().containsAll(registrations)
                && (!previous.hasActive() || previous.registrations().equals(registrations));
        long sinceNanos = previous != null && unchanged ? previous.sinceNanos() : nowNanos;
        observations[node.getIndex()] = new Observation(registrations, session, sinceNanos);
        if (!unchanged) {
            changedNanos = nowNanos;
        }
    }

    List<Registration> getRegistrations(Node node) {
        Observation observation = observations[node.getIndex()];
        return observation == null ? List.of() : observation.registrations();
    }

    /** Returns the node's active registration, if its clients have stopped sending heartbeats. */
    Stream<Registration> findSilentRegistration(Node node, long nowNanos) {
        Observation observation = observations[node.getIndex()];
        if (observation == null
                || nowNanos - observation.sinceNanos() < Math.max(MIN_SUSPENSION_DELAY_NANOS, getLeaseSpanNanos())) {
            return Stream.empty();
        }
        return observation.registrations().stream().filter(registration -> registration.status() == Status.ACTIVE);
    }

    boolean isActiveOn(Node node) {
        Observation observation = observations[node.getIndex()];
        return observation != null && observation.hasActive();
    }

    /** Returns whether, by the given time, every grant that the node made to this list's clients had ended. */
    boolean hasNoGrantsOn(Node node, long timeNanos) {
        Observation observation = observations[node.getIndex()];
        return observation != null
                && !observation.hasActive()
                && timeNanos - observation.sinceNanos() >= (observation.isClosed() ? 0 : getLeaseSpanNanos());
    }

    /** Returns whether a node has heard from a client of this list, and not of its close. */
    boolean mayHaveClients() {
        return streamRegistrations().anyMatch(registration -> registration.status() != Status.CLOSED);
    }

    /** Returns whether the list's last clients closed during a node's present incarnation. */
    boolean wasClosed() {
        return Arrays.stream(observations).anyMatch(observation -> observation != null && observation.isClosed());
    }

    /** Returns what a quorum needs to intersect this list's majorities. A member matches by address or by run id. */
    QuorumRule.Intersection computeIntersection() {
        int sharedNodes = 0;
        for (int member = 0; member < key.addresses().size(); member++) {
            int index = ownAddresses.indexOf(key.addresses().get(member));
            for (int candidate = 0; index < 0 && candidate < nodes.size(); candidate++) {
                index = isMember(member, nodes.get(candidate)) ? candidate : -1;
            }
            sharedNodes |= index < 0 ? 0 : 1 << index;
        }
        return QuorumRule.Intersection.withMajoritiesOf(key.addresses().size(), sharedNodes);
    }

    /** Returns whether the list has exactly this client's nodes. */
    boolean hasSameMembers() {
        return key.addresses().size() == nodes.size()
                && Integer.bitCount(computeIntersection().sharedNodes()) == nodes.size();
    }

    /** Returns whether the lists share too few nodes, even if each server whose run id is unknown is shared. */
    boolean hasNoSafeQuorum() {
        QuorumRule.Intersection intersection = computeIntersection();
        int sharedCount = Integer.bitCount(intersection.sharedNodes());
        long unknownCount = nodes.stream()
                        .filter(node -> (intersection.sharedNodes() & node.getMask()) == 0 && node.getRunId() == null)
                        .count()
                + IntStream.range(0, key.addresses().size())
                        // Only a running client of the list can still report a run id.
                        .filter(_ -> nodes.stream().anyMatch(this::isActiveOn))
                        .filter(member -> !ownAddresses.contains(key.addresses().get(member)))
                        .filter(member -> streamRegistrations()
                                .allMatch(registration ->
                                        registration.runIds().get(member).equals(Registration.UNKNOWN_RUN_ID)))
                        .count();
        return Math.min(nodes.size(), sharedCount + unknownCount) < intersection.requiredCount();
    }

    /** Only one server can have the registration of a list of one, also after it has restarted with its data. */
    private boolean isMember(int member, Node node) {
        return (key.addresses().size() == 1 && !getRegistrations(node).isEmpty())
                || streamRegistrations()
                        .anyMatch(registration ->
                                registration.runIds().get(member).equals(node.getRunId()));
    }

    private Stream<Registration> streamRegistrations() {
        return nodes.stream().flatMap(node -> getRegistrations(node).stream());
    }

    private long getLeaseSpanNanos() {
        return ClockDrift.addMargin(TimeUnit.MILLISECONDS.toNanos(key.leaseMillis()));
    }
}
