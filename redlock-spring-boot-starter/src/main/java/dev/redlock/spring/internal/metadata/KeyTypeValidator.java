package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/** Applies the rules of {@link KeyValueValidator} at start-up, as far as declared types show a violation. */
final class KeyTypeValidator {
    /** Bounds the traversal of recursive types. {@link KeyValueValidator} checks anything deeper. */
    private static final int MAX_DEPTH = 6;

    private KeyTypeValidator() {}

    /** Validates the type of a whole key, which may be a collection of keys. */
    static void validateKey(ResolvableType wrappedType) {
        ResolvableType type = KeyFormatter.unwrapType(wrappedType);
        validateScalar(KeyFormatter.isKeyCollection(type.toClass()) ? getElementType(type) : type);
    }

    /** Validates the type of one key, or of one operand of a concatenation. */
    static void validateScalar(ResolvableType wrappedType) {
        ResolvableType type = KeyFormatter.unwrapType(wrappedType);
        KeyFormatter.requireScalar(type.toClass());
        validatePrintedType(type, 0);
    }

    /** Throws for a {@code Set} or {@code Map} type that is not sorted. A {@code Collection} may still be a list. */
    static void requireDefinedOrder(Class<?> type) {
        if ((Set.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type))
                && UnstableText.findReason(type) == UnstableText.ITERATION_ORDER) {
            throw UnstableText.ITERATION_ORDER.createException(type);
        }
    }

    /** {@link ResolvableType#NONE} unless the type is an array or a collection. */
    static ResolvableType getElementType(ResolvableType type) {
        return type.isArray() ? type.getComponentType() : type.asCollection().getGeneric();
    }

    private static void validatePrintedType(ResolvableType type, int depth) {
        Class<?> rawType = type.toClass();
        if (rawType.isPrimitive() || depth > MAX_DEPTH) {
            return;
        }
        requireDefinedOrder(rawType);
        UnstableText reason = UnstableText.findReason(rawType);
        // A subclass may override the default toString.
        if (reason == UnstableText.IDENTITY
                ? Modifier.isFinal(rawType.getModifiers())
                : reason != null && reason != UnstableText.ITERATION_ORDER) {
            throw Objects.requireNonNull(reason).createException(rawType);
        }
        ToStringAnalysis analysis = ToStringAnalysis.forClass(rawType);
        analysis.requireNoJvmDependentCall();
        getPrintedTypes(type, analysis).forEach(printed -> validatePrintedType(printed, depth + 1));
    }

    private static Stream<ResolvableType> getPrintedTypes(ResolvableType type, ToStringAnalysis analysis) {
        Stream<ResolvableType> elements = Stream.of(Collection.class, Map.class, Map.Entry.class, Optional.class)
                .flatMap(container -> Stream.of(type.as(container).getGenerics()));
        Stream<ResolvableType> fields = analysis.getReadFields().stream()
                .filter(field -> analysis.isPlainConcatenation()
                        && field.getDeclaringClass().isAssignableFrom(type.toClass()))
                .map(field -> ResolvableType.forField(field, type));
        return Stream.concat(elements, fields);
    }
}
