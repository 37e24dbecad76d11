package dev.redlock.demo;

import static dev.redlock.demo.ConcurrentPurchaseRun.CONCURRENCY;
import static dev.redlock.demo.ConcurrentPurchaseRun.INITIAL_STOCK;
import static dev.redlock.demo.ConcurrentPurchaseRun.REQUEST_COUNT;
import static dev.redlock.demo.ConcurrentPurchaseRun.runPurchases;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.redlock.testbed.RedisServers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Runs concurrent purchases on two shops and five Redis servers. Every child process stops when this JVM exits. */
public final class Demo {
    /** Shorter than the default, so that a lease expiry or a node recovery on the live page takes a few seconds. */
    static final Duration LEASE = Duration.ofSeconds(3);

    private static final Pattern PRINTED_METERS = Pattern.compile("redlock_(acquire_seconds_(count|sum).*\"acquired\""
            + "|held_seconds_(count|sum)|lost_total|spare_nodes|node_state.*\"voter\").*");

    private Demo() {}

    public static void main(String[] args) throws Exception {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);

        System.out.println("Starting five Redis servers, a database and two instances of the shop.");
        System.out.printf(
                "New servers cannot be told from ones that lost their data, so they grant no lock for one lease (%d s).%n"
                        + "That wait overlaps with the shops' start-up.%n",
                LEASE.toSeconds());
        RedisServers nodes = RedisServers.start(5);
        DemoDatabase database = new DemoDatabase();
        List<ShopProcess> shops = Stream.of("A", "B")
                .map(name -> ShopProcess.start(name, nodes.getAddresses(), LEASE, database.getEnvironment()))
                .toList();
        shops.forEach(ShopProcess::awaitReady);
        System.out.println("  Redis   " + String.join(" ", nodes.getAddresses()));
        shops.forEach(shop -> System.out.println("  Shop " + shop.name() + "  " + shop.getUrl()));

        System.out.printf(
                "%nSending %d purchase requests over HTTP, %d at a time, for %d items.%n",
                REQUEST_COUNT, CONCURRENCY, INITIAL_STOCK);
        Runnable killTwoNodes = () -> {
            nodes.get(0).kill();
            nodes.get(1).kill();
        };
        reportResult("Without the lock", runPurchases(database, shops, false, () -> {}), "oversold");
        reportResult("With the lock", runPurchases(database, shops, true, () -> {}), "exact");
        reportResult(
                "With the lock, two nodes killed mid-run", runPurchases(database, shops, true, killTwoNodes), "exact");
        printMeters(shops.getFirst());

        if (List.of(args).contains("--keep")) {
            nodes.get(0).restartEmpty();
            nodes.get(1).restartEmpty();
            String pageUrl = LivePageServer.start(new DemoController(nodes, database, shops));
            System.out.printf("%nLive page: %s (Ctrl-C stops everything)%n", pageUrl);
            new CountDownLatch(1).await();
        }
    }

    private static void reportResult(String runName, DemoDatabase.Product product, String expectedResult) {
        boolean exact = product.sold() == INITIAL_STOCK && product.stock() == 0;
        String result = exact ? "exact" : product.sold() > INITIAL_STOCK ? "oversold" : "miscounted";
        System.out.printf("  %-42s sold %d of %d: %s%n", runName, product.sold(), INITIAL_STOCK, result);
        if (!result.equals(expectedResult)) {
            throw new IllegalStateException("The result of run '%s' must be %s, but is %s: %s"
                    .formatted(runName, expectedResult, result, product));
        }
    }

    private static void printMeters(ShopProcess shop) throws IOException, InterruptedException {
        System.out.printf("%nFrom %s/actuator/prometheus:%n", shop.getUrl());
        shop.sendRequest("GET", "/actuator/prometheus")
                .body()
                .lines()
                .filter(PRINTED_METERS.asMatchPredicate())
                .forEach(line -> System.out.println("  " + line));
    }
}
