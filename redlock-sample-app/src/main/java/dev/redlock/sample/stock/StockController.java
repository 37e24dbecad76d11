package dev.redlock.sample.stock;

import java.time.Duration;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class StockController {
    private final StockService stock;

    StockController(StockService stock) {
        this.stock = stock;
    }

    @PostMapping("/products/{sku}/buy")
    String buyItem(
            @PathVariable String sku,
            @RequestParam(defaultValue = "true") boolean lock,
            @RequestParam(defaultValue = "10") int paymentMillis)
            throws InterruptedException {
        if (paymentMillis < 0 || paymentMillis > 10_000) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "paymentMillis must be from 0 to 10000, but is " + paymentMillis);
        }
        Duration paymentTime = Duration.ofMillis(paymentMillis);
        boolean sold = lock ? stock.buyItem(sku, paymentTime) : stock.buyItemWithoutLock(sku, paymentTime);
        return sold ? "sold" : "sold out";
    }
}
