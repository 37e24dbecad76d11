package dev.redlock.internal.quorum.membership;

import dev.redlock.internal.quorum.transport.NodeRequest;
import dev.redlock.internal.quorum.transport.NodeResponse;
import dev.redlock.internal.quorum.transport.Registration;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.support.ReservedKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers this client's node list and lease, and derives the quorum rule from those of other clients. Of two lists,
 * the one that a node has registered later must intersect every majority of the earlier one.
 */
final class NodeListTracker implements HeartbeatFactory, HeartbeatScheduler.Listener {
    private static final Logger log = LoggerFactory.getLogger(NodeListTracker.class);

    private final Membership membership;
    private final EventLoop loop;
    private final ClientIdGenerator ids;

    /** By node index, without the separators of a registration. */
    private final List<String> ownAddresses;

    private final RegisteredList.Key ownKey;
    private final Map<RegisteredList.Key, RegisteredList> lists = new LinkedHashMap<>();

    /** For each node, the ids of retired registrations that it may still have. */
    private final List<Set<String>> retiredIds = new ArrayList<>();

    /** Retired lists that a node may still have. A new process would have to intersect them again. */
    private final List<RegisteredList> listsInRemoval = new ArrayList<>();

    NodeListTracker(Membership membership, EventLoop loop, QuorumConfig config, ClientIdGenerator ids) {
        this.membership = membership;
        this.loop = loop;
        this.ids = ids;
        this.ownAddresses = membership.getNodes().stream()
                .map(node -> node.getAddress().replaceAll("[^!-+\\--~]", "_"))
                .toList();
        this.ownKey = new RegisteredList.Key(ownAddresses.stream().sorted().toList(), config.getLeaseMillis());
        ownAddresses.forEach(_ -> retiredIds.add(new HashSet<>()));
    }

    List<RegisteredList> getLists() {
        return List.copyOf(lists.values());
    }

    @Override
    public NodeRequest.Heartbeat createHeartbeat(Node node, boolean closing) {
        long nowNanos = loop.nanoTime();
        return new NodeRequest.Heartbeat(
                ids.generateId(),
                node.getSession(),
                node.hasReplacedIncarnation() ? node.getSession().incarnation() : "",
                closing,
                ownKey.leaseMillis(),
                ownKey.addresses(),
                ownKey.addresses().stream()
                        .map(address -> membership
                                .getNodes()
                                .get(ownAddresses.indexOf(address))
                                .getRunId())
                        .map(runId -> Objects.requireNonNullElse(runId, Registration.UNKNOWN_RUN_ID))
                        .toList(),
                lists.values().stream()
                        .flatMap(list -> list.findSilentRegistration(node, nowNanos))
                        .toList(),
                retiredIds.get(node.getIndex()).stream().sorted().toList());
    }

    @Override
    public void onHeartbeatAck(Node node, NodeResponse.HeartbeatAck ack, long sentNanos) {
        Set<String> retired = retiredIds.get(node.getIndex());
        retired.retainAll(ack.registrations().stream().map(Registration::id).collect(Collectors.toSet()));
        if (membership.selectNodes(
                        each -> each.isUp() && !retiredIds.get(each.getIndex()).isEmpty())
                == 0) {
            listsInRemoval.clear();
        }
        Map<RegisteredList.Key, List<Registration>> byKey = new HashMap<>();
        Set<RegisteredList.Key> earlierKeys = new HashSet<>();
        boolean beforeOwn = true;
        for (Registration registration : ack.registrations()) {
            beforeOwn &= !registration.id().equals(ack.session().registrationId());
            RegisteredList.Key key = new RegisteredList.Key(registration.addresses(), registration.leaseMillis());
            if (!key.equals(ownKey) && !retired.contains(registration.id())) {
                lists.computeIfAbsent(key, _ -> new RegisteredList(key, membership.getNodes(), ownAddresses));
                byKey.computeIfAbsent(key, _ -> new ArrayList<>()).add(registration);
                if (beforeOwn) {
                    earlierKeys.add(key);
                }
            }
        }
        long nowNanos = loop.nanoTime();
        lists.forEach((key, list) -> list.recordObservation(
                node, ack.session(), byKey.getOrDefault(key, List.of()), earlierKeys.contains(key), nowNanos));
        updateQuorumRule();
    }

    /** Stops intersecting the list, and has the next heartbeats remove its inactive registrations. */
    void retire(RegisteredList list) {
        lists.remove(list.getKey());
        listsInRemoval.add(list);
        for (Node node : membership.getNodes()) {
            list.getRegistrations(node).stream()
                    .filter(registration -> registration.status() != Registration.Status.ACTIVE)
                    .forEach(registration -> retiredIds.get(node.getIndex()).add(registration.id()));
        }
        updateQuorumRule();
    }

    /** Returns whether the list shares too few nodes to be intersected, and no node knows of a client that uses it. */
    boolean isAbandoned(RegisteredList list) {
        return !list.mayHaveClients() && !list.computeIntersection().isSatisfiedBy(-1);
    }

    private void updateQuorumRule() {
        List<QuorumRule.Intersection> intersections = new ArrayList<>();
        String conflict = null;
        for (RegisteredList list : lists.values()) {
            if (list.isEarlier() && !list.hasSameMembers() && !isAbandoned(list)) {
                intersections.add(list.computeIntersection());
                conflict = list.hasNoSafeQuorum() ? describeConflict(list) : conflict;
            }
        }
        if (conflict != null && membership.getListConflict() == null) {
            log.error("No lock is granted: {}", conflict);
        }
        membership.setQuorumRule(new QuorumRule(ownAddresses.size(), intersections), conflict);
    }

    private String describeConflict(RegisteredList list) {
        QuorumRule.Intersection intersection = list.computeIntersection();
        return "This client lists the nodes " + ownKey.addresses() + ", but earlier clients list "
                + list.getKey().addresses() + ". A safe quorum needs " + intersection.requiredCount()
                + " of those, and the lists share " + Integer.bitCount(intersection.sharedNodes())
                + ". Change the list in smaller steps, or close those clients first."
                + " If none of them is running, delete the field 'lists' from the hash " + ReservedKey.NAME
                + ", below the key prefix, on the shared nodes.";
    }

    /** Describes each change of the node list that has not completed. */
    List<String> describeChanges() {
        String conflict = membership.getListConflict();
        if (conflict != null) {
            return List.of(conflict);
        }
        return Stream.concat(lists.values().stream(), listsInRemoval.stream())
                .filter(list -> !list.hasSameMembers() && !isAbandoned(list))
                .map(this::describeChange)
                .distinct()
                .toList();
    }

    private String describeChange(RegisteredList list) {
        if (!list.isEarlier()) {
            return "The node list is changing from " + ownKey.addresses() + ", which this instance uses, to "
                    + list.getKey().addresses();
        }
        return "The node list is changing from " + list.getKey().addresses() + " to " + ownKey.addresses()
                + "; until that completes, each grant needs "
                + list.computeIntersection().requiredCount()
                + " nodes of the earlier list";
    }
}
