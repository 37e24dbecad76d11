package dev.redlock.spring.web;

import dev.redlock.LockBusyException;
import dev.redlock.LockUnavailableException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;

/** The fallback handler for lock exceptions in Spring MVC and WebFlux. Their messages name keys and hosts, so none is sent. */
@ControllerAdvice
@Order(Ordered.LOWEST_PRECEDENCE)
final class LockProblemAdvice {
    private static final Logger LOG = LoggerFactory.getLogger(LockProblemAdvice.class);

    @ExceptionHandler({LockBusyException.class, LockUnavailableException.class})
    ProblemDetail handleLockException(Exception thrown) throws Exception {
        boolean fromFuture = thrown instanceof CompletionException || thrown instanceof ExecutionException;
        Throwable failure = fromFuture ? thrown.getCause() : thrown;
        if (failure instanceof LockBusyException) {
            return ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, "The resource is in use. Try again shortly.");
        }
        if (failure instanceof LockUnavailableException) {
            // The client logs an outage once. A warning per request would flood the log.
            LOG.debug("Responding with 503: {}", failure.getMessage());
            return ProblemDetail.forStatusAndDetail(
                    HttpStatus.SERVICE_UNAVAILABLE, "The request cannot be handled right now. Try again later.");
        }
        // Spring also matches causes. An exception that the application has wrapped is left to its handlers.
        throw thrown;
    }
}
