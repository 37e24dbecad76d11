package dev.redlock.sample.stock;

import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import java.time.Duration;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class StockService {
    private final Inventory inventory;

    StockService(Inventory inventory) {
        this.inventory = inventory;
    }

    @DistributedLock(name = "sku", key = "#sku")
    @Transactional(rollbackFor = InterruptedException.class)
    public boolean buyItem(String sku, Duration paymentTime) throws InterruptedException {
        return sellItem(sku, paymentTime, CurrentLease.get().fencingToken());
    }

    /** The same sale with only a transaction around it. It oversells. */
    @Transactional(rollbackFor = InterruptedException.class)
    public boolean buyItemWithoutLock(String sku, Duration paymentTime) throws InterruptedException {
        return sellItem(sku, paymentTime, 0);
    }

    private boolean sellItem(String sku, Duration paymentTime, long token) throws InterruptedException {
        int stock = inventory.readStock(sku);
        if (stock == 0) {
            return false;
        }
        Thread.sleep(paymentTime); // Simulates a call to a payment provider.
        inventory.recordSale(sku, stock - 1, token);
        return true;
    }
}
