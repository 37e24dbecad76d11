package dev.redlock.store.etcd;

import com.google.common.base.Throwables;
import io.etcd.jetcd.support.Errors;
import io.grpc.Status;
import java.util.List;
import java.util.Optional;

/** Classifies failures. jetcd wraps a gRPC status differently for each kind of call, so the whole chain is searched. */
final class EtcdErrors {
    private static final List<String> ACCESS_ERRORS = List.of(
            "etcdserver: authentication failed", "etcdserver: permission denied", "etcdserver: user name is empty");

    private EtcdErrors() {}

    static boolean isUnavailable(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> Status.fromThrowable(cause).getCode() == Status.Code.UNAVAILABLE);
    }

    static boolean isLeaseNotFound(Throwable failure) {
        return hasMessage(failure, "etcdserver: requested lease not found");
    }

    static boolean isAuthTokenStale(Throwable failure) {
        return hasMessage(failure, Errors.INVALID_AUTH_TOKEN_ERROR_MESSAGE)
                || hasMessage(failure, Errors.ERROR_AUTH_STORE_OLD);
    }

    /** Returns the server's message if it has rejected the credentials or the user's permissions. */
    static Optional<String> findAccessError(Throwable failure) {
        return ACCESS_ERRORS.stream()
                .filter(message -> hasMessage(failure, message))
                .findFirst();
    }

    private static boolean hasMessage(Throwable failure, String message) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> String.valueOf(cause.getMessage()).contains(message));
    }
}
