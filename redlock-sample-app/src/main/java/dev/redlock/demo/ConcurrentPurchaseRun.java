package dev.redlock.demo;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Sends more purchase requests than there is stock, concurrently and to the shops in turn. */
final class ConcurrentPurchaseRun {
    static final int INITIAL_STOCK = 60;
    static final int REQUEST_COUNT = 90;
    static final int CONCURRENCY = 16;
    private static final String SKU = "coffee";

    private ConcurrentPurchaseRun() {}

    /** Runs {@code injectFault} once a third of the stock is sold. Returns the product's final state. */
    static DemoDatabase.Product runPurchases(
            DemoDatabase database, List<ShopProcess> shops, boolean useLock, Runnable injectFault)
            throws InterruptedException, ExecutionException {
        database.resetStock(SKU, INITIAL_STOCK);
        AtomicInteger soldCount = new AtomicInteger();
        List<Callable<Boolean>> purchases = IntStream.range(0, REQUEST_COUNT)
                .<Callable<Boolean>>mapToObj(index -> () -> {
                    boolean sold = buyItem(shops.get(index % shops.size()), useLock);
                    if (sold && soldCount.incrementAndGet() == INITIAL_STOCK / 3) {
                        injectFault.run();
                    }
                    return sold;
                })
                .toList();
        try (ExecutorService executor = Executors.newFixedThreadPool(CONCURRENCY)) {
            for (Future<Boolean> purchase : executor.invokeAll(purchases)) {
                purchase.get();
            }
        }
        return database.readProduct(SKU);
    }

    private static boolean buyItem(ShopProcess shop, boolean useLock) throws IOException, InterruptedException {
        HttpResponse<String> response = shop.sendRequest("POST", "/products/" + SKU + "/buy?lock=" + useLock);
        if (response.statusCode() != 200) {
            throw new IllegalStateException("Shop %s responded with status %d: %s%n%s"
                    .formatted(
                            shop.name(),
                            response.statusCode(),
                            response.body(),
                            shop.process().readLog()));
        }
        return response.body().equals("sold");
    }
}
