package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;
import org.springframework.util.ClassUtils;

/**
 * Derives the declared types of a key's subexpressions, and rejects at start-up what they show to be wrong. An unknown
 * type is {@link ResolvableType#NONE}.
 */
final class KeyTypeResolver extends ReflectivePropertyAccessor {
    private final Map<String, ResolvableType> variableTypes;

    /** Takes the parameters' types, by each name that the key may use. */
    KeyTypeResolver(Map<String, ResolvableType> variableTypes) {
        this.variableTypes = variableTypes;
    }

    /** Returns the key's declared type, or throws {@link InvalidLockKeyException}. */
    ResolvableType validateKey(SpelNode root) {
        List<ResolvableType> types = resolveAlternatives(root, ResolvableType.NONE);
        types.forEach(KeyTypeValidator::validateKey);
        return types.size() == 1 ? KeyFormatter.unwrapType(types.getFirst()) : ResolvableType.NONE;
    }

    /** The types of the branches of a conditional, or the one type of any other node. */
    private List<ResolvableType> resolveAlternatives(SpelNode node, ResolvableType element) {
        if (node instanceof Ternary || node instanceof Elvis) {
            int firstBranch = node.getChildCount() - 2;
            resolveAlternatives(node.getChild(0), element);
            return IntStream.of(firstBranch, firstBranch + 1)
                    .mapToObj(index -> resolveAlternatives(node.getChild(index), element))
                    .flatMap(List::stream)
                    .toList();
        }
        if (node instanceof InlineList && node.getChildCount() > 0) {
            return resolveChildren(node, element).stream()
                    .map(KeyTypeResolver::createListType)
                    .toList();
        }
        return List.of(resolveType(node, element, element));
    }

    private List<ResolvableType> resolveChildren(SpelNode node, ResolvableType element) {
        return IntStream.range(0, node.getChildCount())
                .mapToObj(index -> resolveAlternatives(node.getChild(index), element))
                .flatMap(List::stream)
                .toList();
    }

    /**
     * @param target the type before the node's dot
     * @param element the type of {@code #this}, inside a projection or selection
     */
    private ResolvableType resolveType(SpelNode node, ResolvableType target, ResolvableType element) {
        return switch (node) {
            case CompoundExpression _ -> {
                ResolvableType type = element;
                for (int index = 0; index < node.getChildCount(); index++) {
                    type = resolveType(node.getChild(index), type, element);
                }
                yield type;
            }
            case VariableReference _ ->
                variableTypes.getOrDefault(
                        node.toStringAST().substring(1),
                        node.toStringAST().equals("#this") ? element : ResolvableType.NONE);
            case StringLiteral _ -> ResolvableType.forClass(String.class);
            case PropertyOrFieldReference property -> resolveProperty(property.getName(), target);
            case MethodReference method -> {
                resolveChildren(node, element);
                yield resolveMethod(method.getName(), node.getChildCount(), target);
            }
            case Projection _ -> {
                List<ResolvableType> types = resolveChildren(node, KeyTypeValidator.getElementType(target));
                yield createListType(types.size() == 1 ? types.getFirst() : ResolvableType.NONE);
            }
            case Selection _ -> {
                ResolvableType selected = KeyTypeValidator.getElementType(target);
                resolveChildren(node, selected);
                yield node.toStringAST().startsWith("?") ? createListType(selected) : selectByPosition(target);
            }
            case Indexer _ ->
                Map.class.isAssignableFrom(target.toClass()) ? target.asMap().getGeneric(1) : selectByPosition(target);
            case OpPlus _ -> {
                List<ResolvableType> operands = resolveChildren(node, element);
                if (operands.stream().noneMatch(operand -> operand.toClass() == String.class)) {
                    yield ResolvableType.NONE;
                }
                operands.forEach(KeyTypeValidator::validateScalar);
                yield ResolvableType.forClass(String.class);
            }
            case InlineMap _ -> ResolvableType.NONE;
            default -> {
                resolveChildren(node, element);
                yield ResolvableType.NONE;
            }
        };
    }

    /** Uses the inherited lookups, so that it accepts exactly the properties that SpEL can read. */
    private ResolvableType resolveProperty(String name, ResolvableType target) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(target.toClass());
        Method getter = findGetterForProperty(name, type, false);
        if (getter != null) {
            return resolveReturnType(getter, target);
        }
        Field field = findField(name, type, false);
        return field != null ? ResolvableType.forField(field, target) : resolveMissingMember("property", name, type);
    }

    private static ResolvableType resolveMethod(String name, int argumentCount, ResolvableType target) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(target.toClass());
        // Kotlin appends a hash to the name of a method that takes or returns a value class.
        List<Method> candidates = Stream.of(type.getMethods())
                .filter(method ->
                        method.getName().equals(name) || method.getName().startsWith(name + "-"))
                .toList();
        if (candidates.isEmpty()) {
            return resolveMissingMember("method", name, type);
        }
        List<Method> overloads = candidates.stream()
                .filter(method -> method.getParameterCount() == argumentCount && !method.isBridge())
                .toList();
        return overloads.size() == 1 ? resolveReturnType(overloads.getFirst(), target) : ResolvableType.NONE;
    }

    /** A subclass may have the member. SpEL also looks inside a {@code Class}, an array and an {@code Optional}. */
    private static ResolvableType resolveMissingMember(String kind, String name, Class<?> type) {
        if (Modifier.isFinal(type.getModifiers()) && !type.isArray() && type != Class.class && type != Optional.class) {
            throw new InvalidLockKeyException(
                    "uses the " + kind + " '" + name + "', which " + type.getName() + " does not have.",
                    "Correct the spelling, or make the " + kind + " public.");
        }
        return ResolvableType.NONE;
    }

    private static ResolvableType resolveReturnType(Method method, ResolvableType target) {
        return ResolvableType.forType(method.getGenericReturnType(), target.as(method.getDeclaringClass()));
    }

    private static ResolvableType selectByPosition(ResolvableType collection) {
        KeyTypeValidator.requireDefinedOrder(collection.toClass());
        return KeyTypeValidator.getElementType(collection);
    }

    private static ResolvableType createListType(ResolvableType element) {
        return element.resolve() == null
                ? ResolvableType.forClass(List.class)
                : ResolvableType.forClassWithGenerics(List.class, element);
    }
}
