package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelCompilerMode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ObjectUtils;

/** A method's {@code key}, parsed and checked once. */
final class KeyExpression {
    private static final Pattern VARIABLE = Pattern.compile("#([\\p{L}\\w$]+)");

    /** Compiled SpEL would bypass the type converter and method resolver that keep keys the same in every JVM. */
    private static final SpelExpressionParser PARSER =
            new SpelExpressionParser(new SpelParserConfiguration(SpelCompilerMode.OFF, null));

    private final Method method;
    private final SpelExpression expression;
    private final Map<String, Integer> variables = new HashMap<>();
    private final EvaluationContext shared;
    private final boolean multiKey;

    /** The parameter names of the annotated method take precedence over those of its implementation. */
    KeyExpression(String text, Method method, Method annotated, BeanFactory beans, EvaluationContext shared) {
        this.method = method;
        this.shared = shared;
        try {
            expression = PARSER.parseRaw(text);
        } catch (ParseException | IllegalStateException e) {
            throw new LockMisuseException(
                    method,
                    "the key \"" + text + "\" does not parse: " + e.getMessage(),
                    "Write a SpEL expression, such as \"#id\" or \"#order.id\". Fixed text belongs in name.",
                    e);
        }
        for (int i = 0; i < method.getParameterCount(); i++) {
            variables.put("p" + i, i);
            variables.put("a" + i, i);
        }
        String[] names = null;
        for (Method source : List.of(method, annotated)) {
            String[] found = new DefaultParameterNameDiscoverer().getParameterNames(source);
            for (int i = 0; found != null && i < found.length; i++) {
                variables.put(found[i], i);
                names = found;
            }
        }
        new KeyExpressionValidator(method, expression, variables)
                .validateNames(names == null ? List.of() : List.of(names), beans);
        multiKey = KeyFormatter.isKeyCollection(validateTypes().toClass());
    }

    /** The keys of one call, each after the prefix. */
    List<String> evaluateKeys(String prefix, @Nullable Object[] arguments) {
        try {
            Object value = KeyFormatter.unwrapValue(expression.getValue(new KeyContext(shared, variables, arguments)));
            if (value == null || !KeyFormatter.isKeyCollection(value.getClass())) {
                return List.of(formatKey(prefix, value));
            }
            Collection<?> elements = value instanceof Collection<?> collection
                    ? collection
                    : Arrays.asList(ObjectUtils.toObjectArray(value));
            if (elements.isEmpty()) {
                throw new InvalidLockKeyException(
                        "is an empty collection, so there is nothing to lock.", "Check for that before the call.");
            }
            return elements.stream().map(element -> formatKey(prefix, element)).toList();
        } catch (InvalidLockKeyException e) {
            throw new IllegalArgumentException(
                    LockAnnotations.describeMethod(method) + ": " + describeKey() + " " + e.getMessage());
        } catch (EvaluationException e) {
            throw new IllegalArgumentException(
                    LockAnnotations.describeMethod(method) + ": " + describeKey() + " cannot be evaluated: "
                            + e.getMessage(),
                    e);
        }
    }

    /** Whether the declared types show that this is a collection of keys. */
    boolean isMultiKey() {
        return multiKey;
    }

    /** The text with each parameter replaced by a number, so that two methods' keys can be compared. */
    String renumberParameters(IntUnaryOperator numbering) {
        return VARIABLE.matcher(expression.toStringAST()).replaceAll(variable -> {
            Integer index = variables.get(variable.group(1));
            return index == null ? "$0" : "#" + numbering.applyAsInt(index);
        });
    }

    private ResolvableType validateTypes() {
        Map<String, ResolvableType> variableTypes = new HashMap<>();
        variables.forEach((name, index) -> variableTypes.put(name, ResolvableType.forMethodParameter(method, index)));
        try {
            return new KeyTypeResolver(variableTypes).validateKey(expression.getAST());
        } catch (InvalidLockKeyException e) {
            throw new LockMisuseException(method, describeKey() + " " + e.problem, e.fix);
        }
    }

    private static String formatKey(String prefix, @Nullable Object value) {
        String text = KeyFormatter.formatValue(value);
        if (text.isBlank()) {
            throw new InvalidLockKeyException("is blank.", "Pass a value that identifies what is locked.");
        }
        return prefix.concat(text);
    }

    private String describeKey() {
        return "the key \"" + expression.getExpressionString() + "\"";
    }
}
