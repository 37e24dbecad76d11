package dev.redlock.store.zookeeper;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;

/** One watcher for all nodes, because ZooKeeper's client retains each distinct watcher until its node changes. */
final class NodeWatches implements Watcher {
    private final Map<String, List<Runnable>> callbacksByPath = new ConcurrentHashMap<>();

    /** Runs the callback when the node is deleted or is found missing. Returns an action that cancels the watch. */
    Runnable watchNode(ZooKeeper zooKeeper, String path, Runnable callback) {
        callbacksByPath.merge(
                path,
                List.of(callback),
                (existing, added) ->
                        Stream.concat(existing.stream(), added.stream()).toList());
        // Unlike exists, getData sets no watch on a node that is already deleted.
        zooKeeper.getData(
                path,
                this,
                (resultCode, _, _, _, _) -> {
                    if (resultCode == Code.NONODE.intValue()) {
                        callback.run();
                    }
                },
                null);
        return () -> callbacksByPath.computeIfPresent(path, (_, callbacks) -> {
            List<Runnable> remaining =
                    callbacks.stream().filter(other -> !other.equals(callback)).toList();
            return remaining.isEmpty() ? null : remaining;
        });
    }

    @Override
    public void process(WatchedEvent event) {
        if (event.getPath() != null) {
            callbacksByPath.getOrDefault(event.getPath(), List.of()).forEach(Runnable::run);
        }
    }
}
