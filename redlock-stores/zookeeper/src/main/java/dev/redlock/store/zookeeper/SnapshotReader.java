package dev.redlock.store.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.store.common.SessionQueue.Entry;
import dev.redlock.store.common.SessionQueue.EntryId;
import dev.redlock.store.common.SessionQueue.QueueSnapshot;
import dev.redlock.store.common.TokenRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Gatherers;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.ErrorResult;
import org.apache.zookeeper.OpResult.GetDataResult;

/** Reads the entries of a list of keys, in responses that stay within the {@link ZooKeeperLimits}. */
final class SnapshotReader {
    /** A snapshot, and the number of nodes in the largest of its buckets. */
    record Result(QueueSnapshot snapshot, int maxBucketSize) {}

    private final CuratorFramework curator;

    SnapshotReader(CuratorFramework curator) {
        this.curator = curator;
    }

    Result readSnapshot(List<String> keys) throws Exception {
        return readSnapshot(keys, true);
    }

    private Result readSnapshot(List<String> keys, boolean retryIfChanged) throws Exception {
        List<String> bucketPaths = NodePaths.getBucketPaths(keys);
        List<List<String>> listings = listBuckets(bucketPaths);
        Set<String> keySet = Set.copyOf(keys);
        List<EntryId> ids = listings.stream()
                .flatMap(List::stream)
                .filter(name -> name.length() > NodePaths.HASH_LENGTH
                        && keySet.contains(name.substring(0, NodePaths.HASH_LENGTH)))
                .map(NodePaths::parseNodeName)
                .toList();
        List<String> paths =
                new ArrayList<>(ids.stream().map(NodePaths::getEntryPath).toList());
        paths.addAll(bucketPaths);
        paths.add(NodePaths.TOKEN_RANGE);
        List<OpResult> results = readNodes(paths);

        List<Entry> entries = new ArrayList<>();
        for (int index = 0; index < ids.size(); index++) {
            if (results.get(index) instanceof GetDataResult node) {
                entries.add(new Entry(
                        ids.get(index),
                        node.getStat().getCzxid(),
                        node.getStat().getEphemeralOwner(),
                        getText(node)));
            } else if (retryIfChanged) {
                // Its waiter may have requeued, under a name that was created after the listing.
                return readSnapshot(keys, false);
            }
        }
        long position = 0;
        for (OpResult result : results.subList(ids.size(), results.size() - 1)) {
            if (result instanceof GetDataResult bucket) {
                position = Math.max(position, bucket.getStat().getPzxid());
            }
        }
        TokenRange tokenRange = results.getLast() instanceof GetDataResult node
                ? new TokenRange(
                        Long.parseLong(getText(node)),
                        node.getStat().getMzxid(),
                        node.getStat().getVersion())
                : TokenRange.NONE;
        return new Result(
                new QueueSnapshot(entries, position, tokenRange),
                listings.stream().mapToInt(List::size).max().orElse(0));
    }

    /** Each bucket needs a response of its own, so the requests are pipelined. */
    private List<List<String>> listBuckets(List<String> bucketPaths) throws Exception {
        if (bucketPaths.size() == 1) {
            return List.of(listBucket(bucketPaths.getFirst()));
        }
        List<Callable<List<String>>> calls = bucketPaths.stream()
                .<Callable<List<String>>>map(path -> () -> listBucket(path))
                .toList();
        List<List<String>> listings = new ArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<List<String>> listing : threads.invokeAll(calls)) {
                listings.add(listing.get());
            }
        }
        return List.copyOf(listings);
    }

    private List<String> listBucket(String path) throws Exception {
        try {
            return curator.getZookeeperClient()
                    .getZooKeeper()
                    .getChildren(NodePaths.addNamespace(curator, path), false);
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    /** Reads in order. Only a missing node may fail: an unreadable entry must not be mistaken for a deleted one. */
    private List<OpResult> readNodes(List<String> paths) throws Exception {
        List<List<Op>> requests = paths.stream()
                .map(path -> Op.getData(NodePaths.addNamespace(curator, path)))
                .gather(Gatherers.windowFixed(ZooKeeperLimits.MAX_READS_PER_REQUEST))
                .toList();
        List<OpResult> results = new ArrayList<>();
        for (List<Op> request : requests) {
            results.addAll(curator.getZookeeperClient().getZooKeeper().multi(request));
        }
        for (int index = 0; index < results.size(); index++) {
            if (results.get(index) instanceof ErrorResult error && error.getErr() != Code.NONODE.intValue()) {
                throw KeeperException.create(Code.get(error.getErr()), paths.get(index));
            }
        }
        return results;
    }

    private static String getText(GetDataResult node) {
        return new String(node.getData(), UTF_8);
    }
}
