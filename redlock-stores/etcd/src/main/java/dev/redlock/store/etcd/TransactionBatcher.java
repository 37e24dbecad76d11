package dev.redlock.store.etcd;

import io.etcd.jetcd.Client;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.Op;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Gatherers;

/**
 * Runs lists of operations atomically. Under load several share a request, unless they have a lock key in common: the
 * changes to one key each need a revision of their own, because that is their order.
 */
final class TransactionBatcher {
    /** By default --max-txn-ops is 128, counted along the deepest path through nested transactions. */
    private static final int OPERATIONS_PER_GROUP = 64;

    private static final int GROUPS_PER_REQUEST = 32;
    private static final int MAX_IN_FLIGHT_REQUESTS = 3;

    /** The last slot is free again after this long, so that a member that hangs does not block other requests. */
    private static final long LAST_SLOT_TIMEOUT_MILLIS = 20;

    private final Client client;
    private final Queue<Call> pendingCalls = new ArrayDeque<>();
    private int inFlightRequestCount;

    /** What the reads returned, as of this revision. */
    record Result(List<KeyValue> keyValues, long revision) {}

    private record Call(List<String> keys, List<List<Op>> groups, CompletableFuture<Result> result) {}

    TransactionBatcher(Client client) {
        this.client = client;
    }

    CompletableFuture<Result> commit(List<String> keys, List<Op> operations) {
        Call call = new Call(keys, splitIntoGroups(operations), new CompletableFuture<>());
        synchronized (this) {
            pendingCalls.add(call);
        }
        sendPendingCalls();
        return call.result();
    }

    /** Returns nested transactions with these operations, which may exceed the limit for a single one. */
    static Op[] nestOperations(List<Op> operations) {
        return splitIntoGroups(operations).stream()
                .map(TransactionBatcher::nestGroup)
                .toArray(Op[]::new);
    }

    private static List<List<Op>> splitIntoGroups(List<Op> operations) {
        return operations.stream()
                .gather(Gatherers.windowFixed(OPERATIONS_PER_GROUP))
                .toList();
    }

    private static Op nestGroup(List<Op> group) {
        return Op.txn(new Cmp[0], group.toArray(new Op[0]), new Op[0]);
    }

    private void sendPendingCalls() {
        while (true) {
            List<Call> calls;
            boolean lastSlot;
            synchronized (this) {
                if (inFlightRequestCount == MAX_IN_FLIGHT_REQUESTS || pendingCalls.isEmpty()) {
                    return;
                }
                calls = takeBatch();
                lastSlot = ++inFlightRequestCount == MAX_IN_FLIGHT_REQUESTS;
            }
            CompletableFuture<Void> response = sendBatch(calls);
            if (response.isDone()) {
                // A callback would recurse once for each request that fails at once.
                releaseSlot();
            } else {
                var _ = (lastSlot ? response.orTimeout(LAST_SLOT_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS) : response)
                        .whenComplete((_, _) -> {
                            releaseSlot();
                            sendPendingCalls();
                        });
            }
        }
    }

    private synchronized void releaseSlot() {
        inFlightRequestCount--;
    }

    private List<Call> takeBatch() {
        List<Call> calls = new ArrayList<>();
        Set<String> keys = new HashSet<>();
        int groupCount = 0;
        for (Call next = pendingCalls.peek(); next != null; next = pendingCalls.peek()) {
            groupCount += next.groups().size();
            if (!calls.isEmpty()
                    && (groupCount > GROUPS_PER_REQUEST || next.keys().stream().anyMatch(keys::contains))) {
                break;
            }
            keys.addAll(next.keys());
            calls.add(pendingCalls.remove());
        }
        return calls;
    }

    /** Completes when the calls have their results. Completing it earlier does not affect them. */
    private CompletableFuture<Void> sendBatch(List<Call> calls) {
        CompletableFuture<Void> completion;
        try {
            completion = client.getKVClient()
                    .txn()
                    .Then(combineOperations(calls))
                    .commit()
                    .thenAccept(response -> completeCalls(calls, response));
        } catch (RuntimeException e) {
            completion = CompletableFuture.failedFuture(e);
        }
        return completion
                .exceptionally(failure -> {
                    calls.forEach(call -> call.result().completeExceptionally(failure));
                    return null;
                })
                .copy();
    }

    private static Op[] combineOperations(List<Call> calls) {
        if (isOneGroup(calls)) {
            return calls.getFirst().groups().getFirst().toArray(new Op[0]);
        }
        return calls.stream()
                .flatMap(call -> call.groups().stream())
                .map(TransactionBatcher::nestGroup)
                .toArray(Op[]::new);
    }

    private static void completeCalls(List<Call> calls, TxnResponse response) {
        Iterator<TxnResponse> groups = (isOneGroup(calls) ? List.of(response) : response.getTxnResponses()).iterator();
        for (Call call : calls) {
            List<KeyValue> keyValues = new ArrayList<>();
            for (int group = 0; group < call.groups().size(); group++) {
                for (GetResponse range : groups.next().getGetResponses()) {
                    keyValues.addAll(range.getKvs());
                }
            }
            call.result().complete(new Result(keyValues, response.getHeader().getRevision()));
        }
    }

    /** One group needs no nesting, so a read-only call stays a read, which the servers do not write to their log. */
    private static boolean isOneGroup(List<Call> calls) {
        return calls.size() == 1 && calls.getFirst().groups().size() == 1;
    }
}
