package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeResponse.Failure;
import dev.redlock.internal.redis.script.ScriptErrorException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns an exception into one line without a password, and decides whether a retry can succeed. */
final class FailureTranslator {
    /** Replies of Redis 6.2 to 8 and Valkey, and TLS alerts, that only other settings can resolve. */
    private static final Pattern PERMANENT_ERROR = Pattern.compile(String.join(
            "|",
            "^(WRONGPASS|NOAUTH|NOPERM|CROSSSLOT|DENIED)",
            "ACL failure|user executing the script can't",
            "without any password configured|invalid password",
            "unknown command|Unknown \\w* ?command called from",
            "DB index is out of range|SELECT is not allowed|cluster support disabled|No such master",
            "needs a newer version of the library|non-LDH",
            "alert: (bad_certificate|certificate_\\w+|unsupported_certificate|unknown_ca)"));

    private final @Nullable String password;
    private final String prefix;

    FailureTranslator(@Nullable String password, String prefix) {
        this.password = password;
        this.prefix = prefix;
    }

    Failure translate(Throwable exception) {
        if (exception instanceof ScriptErrorException scriptError) {
            return scriptError.getFailure();
        }
        Throwable cause = exception;
        boolean permanent = exception instanceof UnusableServerException;
        while (cause.getCause() != null || cause.getSuppressed().length > 0) {
            cause = cause.getCause() != null ? cause.getCause() : cause.getSuppressed()[0];
            permanent |= cause instanceof CertificateException;
        }
        // Redis quotes the arguments of a command that it does not know.
        String message = Objects.requireNonNullElse(
                        cause.getMessage(), cause.getClass().getSimpleName())
                .replaceAll("(?s),? with args beginning with.*", "");
        permanent |= PERMANENT_ERROR.matcher(message).find();
        return new Failure((prefix + describe(cause, message)).replaceAll("\\s+", " "), permanent);
    }

    private String describe(Throwable cause, String message) {
        if (cause instanceof UnknownHostException) {
            return "its host name does not resolve";
        }
        if (message.contains("non-LDH")) {
            return "the JVM cannot verify a TLS host name with an underscore; use another name or the IP address";
        }
        if (message.startsWith("WRONGPASS")) {
            // Masking a password such as "user" in the server's fixed text would reveal it.
            return "WRONGPASS: the server refused the credentials";
        }
        return password == null ? message : message.replace(password, "***");
    }
}
