package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Turns one value into text that is the same in every JVM, or throws {@link InvalidLockKeyException}. */
final class KeyFormatter {
    /** The client rejects longer keys, so text beyond this length is neither expanded nor searched. */
    static final int MAX_KEY_LENGTH = 1024;

    /** The method that returns a Kotlin value class's underlying value, which is all that an unboxed argument has. */
    private static final ClassValue<Optional<Method>> UNBOX_METHOD = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            Optional<Method> method = Optional.ofNullable(ClassUtils.getMethodIfAvailable(type, "unbox-impl"));
            method.ifPresent(ReflectionUtils::makeAccessible);
            return method;
        }
    };

    private KeyFormatter() {}

    static String formatValue(@Nullable Object wrappedValue) {
        return switch (unwrapValue(wrappedValue)) {
            case null ->
                throw new InvalidLockKeyException(
                        "is null or has a null element.", "Pass a value, or give a default with the ?: operator.");
            case String text -> text;
            case Long number -> number.toString();
            case Integer number -> number.toString();
            case BigDecimal number -> {
                // 7.0 and 7.00 are one key.
                BigDecimal normalized = number.stripTrailingZeros();
                yield Math.abs((long) normalized.scale()) <= MAX_KEY_LENGTH
                        ? normalized.toPlainString()
                        : normalized.toString();
            }
            case Object value -> {
                requireScalar(value.getClass());
                yield KeyValueValidator.toStableString(value);
            }
        };
    }

    /** Removes {@code Optional}s and Kotlin value classes, at any depth. */
    static @Nullable Object unwrapValue(@Nullable Object value) {
        if (value == null || value instanceof String || value instanceof Number) {
            return value;
        }
        if (value instanceof Optional<?> optional) {
            return unwrapValue(optional.orElse(null));
        }
        Method unbox = UNBOX_METHOD.get(value.getClass()).orElse(null);
        return unbox == null ? value : unwrapValue(ReflectionUtils.invokeMethod(unbox, value));
    }

    /** The declared type of what {@link #unwrapValue} returns. */
    static ResolvableType unwrapType(ResolvableType type) {
        if (type.toClass() == Optional.class) {
            return unwrapType(type.getGeneric());
        }
        return UNBOX_METHOD
                .get(type.toClass())
                .map(unbox -> unwrapType(ResolvableType.forMethodReturnType(unbox)))
                .orElse(type);
    }

    /** Whether a value of this type is several keys. A {@code byte[]} or {@code char[]} is one value. */
    static boolean isKeyCollection(Class<?> type) {
        return Collection.class.isAssignableFrom(type)
                || (type.isArray() && type != byte[].class && type != char[].class);
    }

    static void requireScalar(Class<?> type) {
        if (Map.class.isAssignableFrom(type) || Collection.class.isAssignableFrom(type) || type.isArray()) {
            throw new InvalidLockKeyException(
                    "uses a " + type.getTypeName() + " as one key, and its text can differ between JVMs.",
                    "Use a flat collection of ids, or convert it to a string.");
        }
    }
}
