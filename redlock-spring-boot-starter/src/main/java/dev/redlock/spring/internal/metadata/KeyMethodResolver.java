package dev.redlock.spring.internal.metadata;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodExecutor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.ReflectiveMethodResolver;
import org.springframework.util.ObjectUtils;

/** Makes the conversions to text that a key calls explicitly independent of the JVM, as the implicit ones are. */
final class KeyMethodResolver extends ReflectiveMethodResolver {
    private static final Set<String> LOCALE_METHODS = Set.of("toLowerCase", "toUpperCase", "format", "formatted");
    private static final Set<String> CONVERSION_METHODS = Set.of("format", "formatted", "join", "valueOf", "toString");

    @Override
    public @Nullable MethodExecutor resolve(
            EvaluationContext context, Object target, String name, List<TypeDescriptor> argumentTypes)
            throws AccessException {
        MethodExecutor executor = super.resolve(context, target, name, argumentTypes);
        if (executor == null) {
            return null;
        }
        if (name.equals("hashCode") && argumentTypes.isEmpty() && UnstableText.hasIdentityHashCode(target.getClass())) {
            throw new InvalidLockKeyException(
                    "calls hashCode() on a " + target.getClass().getName() + ", which differs in each JVM.",
                    "Use one of its properties, such as its id or name.");
        }
        boolean onString = target instanceof String || target.equals(String.class);
        if (onString
                ? !LOCALE_METHODS.contains(name) && !CONVERSION_METHODS.contains(name)
                : !name.equals("toString")) {
            return executor;
        }
        return (callContext, receiver, arguments) -> {
            if (!onString) {
                KeyValueValidator.toStableString(receiver);
            }
            for (Object argument : arguments) {
                validateArgument(argument);
            }
            String text = onString ? callWithRootLocale(receiver, name, arguments) : null;
            return text != null ? new TypedValue(text) : executor.execute(callContext, receiver, arguments);
        };
    }

    private static void validateArgument(@Nullable Object argument) {
        if (argument != null && !(argument instanceof String)) {
            KeyValueValidator.toStableString(
                    ObjectUtils.isArray(argument) ? Arrays.asList(ObjectUtils.toObjectArray(argument)) : argument);
        }
    }

    /** Null unless the method would use the default locale. */
    private static @Nullable String callWithRootLocale(Object receiver, String name, @Nullable Object[] arguments) {
        return switch (name) {
            case "toLowerCase" -> arguments.length == 0 ? receiver.toString().toLowerCase(Locale.ROOT) : null;
            case "toUpperCase" -> arguments.length == 0 ? receiver.toString().toUpperCase(Locale.ROOT) : null;
            case "formatted" -> formatText(receiver.toString(), arguments);
            case "format" ->
                arguments[0] instanceof String format
                        ? formatText(format, Arrays.copyOfRange(arguments, 1, arguments.length))
                        : null;
            default -> null;
        };
    }

    private static String formatText(String format, @Nullable Object[] arguments) {
        if (arguments.length == 1 && ObjectUtils.isArray(arguments[0])) {
            return String.format(Locale.ROOT, format, ObjectUtils.toObjectArray(arguments[0]));
        }
        return String.format(Locale.ROOT, format, arguments);
    }
}
