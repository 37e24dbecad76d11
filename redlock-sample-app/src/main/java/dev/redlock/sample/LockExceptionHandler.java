package dev.redlock.sample;

import dev.redlock.LockLostException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** The starter maps a busy lock and an outage to HTTP responses. The application must map a lost lease. */
@RestControllerAdvice
class LockExceptionHandler {

    @ExceptionHandler(LockLostException.class)
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    String handleLockLost() {
        return "the lease was lost, so the transaction was rolled back";
    }
}
