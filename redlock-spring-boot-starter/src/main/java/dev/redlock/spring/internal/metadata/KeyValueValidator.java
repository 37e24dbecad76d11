package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Checks, at each call, that no part of a value's text differs between JVMs. It visits what {@code toString} reads. */
final class KeyValueValidator {
    /** The default {@code toString} of an object that the traversal cannot reach, such as a proxy's target. */
    private static final Pattern IDENTITY_TEXT =
            Pattern.compile("(?:\\.[A-Z][\\w$/]*+;?|\\[[A-Z])@[0-9a-f]{5,8}(?:[,\\])}]|$)");

    private static final ClassValue<Optional<UnstableText>> REASONS = new ClassValue<>() {
        @Override
        protected Optional<UnstableText> computeValue(Class<?> type) {
            return Optional.ofNullable(UnstableText.findReason(type));
        }
    };

    private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private final Deque<Part> pending = new ArrayDeque<>(4);
    private final String text;

    /** An object in the value, with the analysis of the nearest {@code toString} that may print it. */
    private record Part(Object value, ToStringAnalysis printer) {}

    private KeyValueValidator(String text) {
        this.text = text;
    }

    /** Returns {@code value.toString()}, or throws {@link InvalidLockKeyException}. */
    static String toStableString(Object value) {
        String text = value.toString();
        if (text == null
                || (text.length() <= KeyFormatter.MAX_KEY_LENGTH
                        && text.indexOf('@') >= 0
                        && IDENTITY_TEXT.matcher(text).find())) {
            throw UnstableText.IDENTITY.createException(value.getClass());
        }
        // Searching unbounded text for each part would take quadratic time.
        KeyValueValidator validator =
                new KeyValueValidator(text.substring(0, Math.min(text.length(), KeyFormatter.MAX_KEY_LENGTH)));
        validator.addPart(value, ToStringAnalysis.forClass(value.getClass()));
        while (!validator.pending.isEmpty()) {
            validator.validatePart(validator.pending.poll());
        }
        return text;
    }

    private void addPart(@Nullable Object value, ToStringAnalysis printer) {
        if (value != null && !(value instanceof String) && visited.add(value)) {
            pending.add(new Part(value, printer));
        }
    }

    private void validatePart(Part part) {
        Object value = part.value();
        Class<?> type = value.getClass();
        // This also finds an override that starts with super.toString().
        if (text.indexOf('@') >= 0 && text.contains(type.getName() + "@")) {
            throw UnstableText.IDENTITY.createException(type);
        }
        UnstableText reason = REASONS.get(type).orElse(null);
        if (reason != null && affectsText(reason, part)) {
            throw reason.createException(type);
        }
        Collection<?> elements = getElements(value);
        if (elements != null) {
            elements.forEach(element -> addPart(element, part.printer()));
            return;
        }
        ToStringAnalysis analysis = ToStringAnalysis.forClass(type);
        // If its own toString is not used, following it could load the lazy collections of an associated entity.
        if (reason != UnstableText.IDENTITY && !part.printer().readsThroughGetters(value)) {
            analysis.requireNoJvmDependentCall();
            analysis.requireNeutralLocale();
            addFields(value, analysis);
        }
        addFields(value, part.printer());
    }

    private void addFields(Object value, ToStringAnalysis printer) {
        for (Field field : printer.getReadFields()) {
            if (!field.getType().isPrimitive() && field.getDeclaringClass().isInstance(value)) {
                addPart(ReflectionUtils.getField(field, value), printer);
            }
        }
    }

    /** A {@code toString} may read a part without printing it, as in {@code date.getTime()} or {@code set.size()}. */
    private boolean affectsText(UnstableText reason, Part part) {
        Object value = part.value();
        return switch (reason) {
            case TIME_ZONE, HOST_NAME -> text.contains(value.toString());
            case IDENTITY -> false;
            case ITERATION_ORDER -> {
                Collection<?> elements = value instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) value;
                yield elements.size() > 1
                        && !part.printer().sortsElements()
                        && (part.printer().isPlainConcatenation()
                                || elements.stream().map(String::valueOf).allMatch(text::contains));
            }
        };
    }

    private static @Nullable Collection<?> getElements(Object value) {
        return switch (value) {
            case Collection<?> collection -> collection;
            case Map<?, ?> map -> map.entrySet();
            case Map.Entry<?, ?> entry -> Arrays.asList(entry.getKey(), entry.getValue());
            case Optional<?> optional -> optional.stream().toList();
            case AtomicReference<?> reference -> Collections.singleton(reference.get());
            case Object[] array -> Arrays.asList(array);
            default -> null;
        };
    }
}
