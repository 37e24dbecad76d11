package dev.redlock.spring.autoconfigure;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells which {@code redlock.*} properties can contain a password. */
public final class SecretProperties {
    private static final Pattern SECRET =
            Pattern.compile("redlock[._](.*[._-])?(password|nodes)([._\\[].*)?", Pattern.CASE_INSENSITIVE);

    private static final Pattern EMBEDDED =
            Pattern.compile("(?i)(redis|valkey)s?://.{0,512}@|redlock.{0,512}password", Pattern.DOTALL);

    private SecretProperties() {}

    /** Takes the name as a property or as an environment variable. */
    public static boolean isSecret(String name) {
        return SECRET.matcher(name).matches();
    }

    /** Whether some other property's value, such as a command line or a JSON document, may carry one of these. */
    public static boolean embedsSecret(@Nullable Object value) {
        return value instanceof CharSequence text && EMBEDDED.matcher(text).find();
    }
}
