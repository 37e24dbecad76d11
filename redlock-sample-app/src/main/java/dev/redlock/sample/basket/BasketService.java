package dev.redlock.sample.basket;

import dev.redlock.sample.stock.Inventory;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import java.util.Set;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A collection locks all of its keys or none. A purchase of one item locks the same keys. */
@Service
public class BasketService {
    private final Inventory inventory;

    BasketService(Inventory inventory) {
        this.inventory = inventory;
    }

    @DistributedLock(name = "sku", key = "#skus")
    @Transactional
    public boolean checkOutBasket(Set<String> skus) {
        if (skus.stream().anyMatch(sku -> inventory.readStock(sku) == 0)) {
            return false;
        }
        long token = CurrentLease.get().fencingToken();
        skus.forEach(sku -> inventory.recordSale(sku, inventory.readStock(sku) - 1, token));
        return true;
    }
}
