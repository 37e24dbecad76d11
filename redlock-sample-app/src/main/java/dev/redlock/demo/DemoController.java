package dev.redlock.demo;

import static org.awaitility.Awaitility.await;

import dev.redlock.LockInspector;
import dev.redlock.LockUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.RedisServers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;

/** Provides the live page's state and runs its actions, which affect only the given processes. */
final class DemoController {
    private static final List<String> SKUS = List.of("coffee", "tea", "cocoa");
    private static final int INITIAL_STOCK = 200;
    private static final int PAYMENT_MILLIS = 600;
    private static final int MAX_DISPLAYED_SALES = 6;
    private static final Duration PAUSE_DURATION = Demo.LEASE.plusSeconds(2);
    private static final Duration HOLDER_TIMEOUT = Duration.ofSeconds(5);

    private final RedisServers nodes;
    private final DemoDatabase database;
    private final List<ShopProcess> shops;
    private final LockInspector inspector;
    private final Set<RedisServer> frozenNodes = ConcurrentHashMap.newKeySet();
    private final Set<ShopProcess> pausedShops = ConcurrentHashMap.newKeySet();
    private final EventLog eventLog = new EventLog();

    record State(boolean available, int spareNodes, List<Node> nodes, List<Product> products, List<String> events) {}

    record Node(String address, String processState, String state, long admissionWaitMillis) {}

    record Product(String sku, int initialStock, int stock, int sold, String holder, List<DemoDatabase.Sale> sales) {}

    DemoController(RedisServers nodes, DemoDatabase database, List<ShopProcess> shops) {
        this.nodes = nodes;
        this.database = database;
        this.shops = shops;
        // A separate client keeps the page responsive while a shop is paused.
        this.inspector = Redlock.builder()
                .nodes(nodes.getAddresses())
                .lease(Demo.LEASE)
                .build()
                .inspector();
        for (String sku : SKUS) {
            database.resetStock(sku, INITIAL_STOCK);
            for (ShopProcess shop : shops) {
                Thread.startVirtualThread(() -> runPurchaseLoop(shop, sku));
            }
        }
    }

    State readState() {
        LockInspector.Store store = inspector.store();
        return new State(
                store.available(),
                store.spareNodes(),
                IntStream.range(0, nodes.size())
                        .mapToObj(index ->
                                describeNode(nodes.get(index), store.nodes().get(index)))
                        .toList(),
                SKUS.stream().map(sku -> readProduct(sku, store.available())).toList(),
                eventLog.getEvents());
    }

    /** Throws {@link IllegalStateException} if the state of the node's process does not permit {@code action}. */
    synchronized void applyNodeAction(int nodeIndex, String action) {
        RedisServer node = nodes.get(nodeIndex);
        switch (action) {
            case "kill" -> node.kill();
            case "freeze" -> node.freeze();
            case "thaw" -> node.thaw();
            case "restart" -> node.restartEmpty();
            default ->
                throw new IllegalArgumentException("action must be kill, freeze, thaw or restart, but is " + action);
        }
        if (action.equals("freeze")) {
            frozenNodes.add(node);
        } else {
            frozenNodes.remove(node);
        }
        eventLog.addEvent("Node " + (nodeIndex + 1) + ": " + action + ".");
    }

    /** Suspends the JVM that holds the first product's lock for longer than its lease, as a long GC pause would. */
    synchronized void pauseHolder() {
        if (!pausedShops.isEmpty()) {
            throw new IllegalStateException("A shop is already paused.");
        }
        String sku = SKUS.getFirst();
        try {
            await().pollInSameThread().atMost(HOLDER_TIMEOUT).until(() -> tryPauseHolder(sku));
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException(
                    "No shop acquired the lock on " + sku + " within " + HOLDER_TIMEOUT.toSeconds() + " s.", e);
        }
    }

    private boolean tryPauseHolder(String sku) {
        // Only in the first third of a payment, so that the transaction is still open when SIGSTOP arrives.
        Instant minAcquiredAt = Instant.now().minusMillis(PAYMENT_MILLIS / 3);
        Optional<ShopProcess> shop = findHolder(
                sku, holder -> holder.since() != null && holder.since().isAfter(minAcquiredAt));
        shop.ifPresent(holder -> pauseShop(holder, sku));
        return shop.isPresent();
    }

    private void pauseShop(ShopProcess shop, String sku) {
        shop.process().freeze();
        pausedShops.add(shop);
        eventLog.addEvent("Shop " + shop.name() + " is paused for " + PAUSE_DURATION.toSeconds() + " s while it holds "
                + sku + ".");
        CompletableFuture.delayedExecutor(PAUSE_DURATION.toMillis(), TimeUnit.MILLISECONDS)
                .execute(() -> {
                    shop.process().thaw();
                    pausedShops.remove(shop);
                    eventLog.addEvent("Shop " + shop.name() + " has resumed.");
                });
    }

    private Node describeNode(RedisServer server, LockInspector.Node status) {
        String processState =
                !server.getProcess().isAlive() ? "killed" : frozenNodes.contains(server) ? "frozen" : "running";
        return new Node(
                server.getAddress(),
                processState,
                status.state().name().toLowerCase(Locale.ROOT),
                status.admissionWait().toMillis());
    }

    private Product readProduct(String sku, boolean storeAvailable) {
        DemoDatabase.Product row = database.readProduct(sku);
        String holder = !storeAvailable
                ? "unknown"
                : findHolder(sku, _ -> true)
                        .map(shop -> "Shop " + shop.name() + (pausedShops.contains(shop) ? " (paused)" : ""))
                        .orElse("nobody");
        return new Product(
                sku,
                INITIAL_STOCK,
                row.stock(),
                row.sold(),
                holder,
                database.readLatestSales(sku, MAX_DISPLAYED_SALES));
    }

    private Optional<ShopProcess> findHolder(String sku, Predicate<LockInspector.Holder> filter) {
        try {
            return inspector.holders("sku:" + sku).stream()
                    .filter(filter)
                    .flatMap(holder -> shops.stream()
                            .filter(shop ->
                                    holder.process().startsWith(shop.process().getPid() + "@")))
                    .findFirst();
        } catch (LockUnavailableException _) {
            return Optional.empty();
        }
    }

    private void runPurchaseLoop(ShopProcess shop, String sku) {
        try {
            while (true) {
                var response = shop.sendRequest("POST", "/products/" + sku + "/buy?paymentMillis=" + PAYMENT_MILLIS);
                if (response.statusCode() != 200) {
                    eventLog.addEvent("Shop " + shop.name() + " did not sell " + sku + ": " + response.body());
                } else if (response.body().equals("sold out") && shop.equals(shops.getFirst())) {
                    database.resetStock(sku, INITIAL_STOCK);
                }
            }
        } catch (IOException | InterruptedException e) {
            eventLog.addEvent("Shop " + shop.name() + " no longer responds: " + e);
        }
    }
}
