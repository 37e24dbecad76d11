package dev.redlock.sample.orders;

import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class OrderController {
    private final OrderService orders;

    OrderController(OrderService orders) {
        this.orders = orders;
    }

    @PostMapping("/orders/{id}/pay")
    String payOrder(@PathVariable long id) {
        return orders.payOrder(id);
    }

    @PostMapping("/orders/{id}/cancel")
    String cancelOrder(@PathVariable long id) {
        return orders.cancelOrder(id);
    }

    @ExceptionHandler(EmptyResultDataAccessException.class)
    @ResponseStatus(HttpStatus.NOT_FOUND)
    String handleUnknownOrder() {
        return "no such order";
    }
}
