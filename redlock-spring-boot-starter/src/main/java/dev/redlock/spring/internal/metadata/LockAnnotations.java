package dev.redlock.spring.internal.metadata;

import dev.redlock.spring.DistributedLock;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the annotation on methods, on the methods that they override, on classes, and on other annotations. */
public final class LockAnnotations {
    /** Keeps start-up fast: nearly every bean is ruled out here, and each supertype is read only once. */
    private static final ClassValue<Boolean> IS_CANDIDATE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return AnnotationUtils.isCandidateClass(type, DistributedLock.class)
                    && (declaresLock(type) || streamSupertypes(type).anyMatch(this::get));
        }
    };

    private LockAnnotations() {}

    /**
     * An annotation that applies to a method.
     *
     * @param method the method that has the annotation; for a class annotation, that class's declaration of the method
     */
    record Declaration(MergedAnnotation<DistributedLock> annotation, Method method) {}

    /** The direct superclass and interfaces. */
    public static Stream<Class<?>> streamSupertypes(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    }

    /** The code that runs when the method is called on an instance of the type. */
    public static Method findImplementation(Method method, Class<?> type) {
        return AopUtils.getMostSpecificMethod(method, type);
    }

    /** The nearest annotations, of which a valid method has at most one. A method's annotation overrides its class's. */
    static List<Declaration> findDeclarations(Method implementation, Class<?> type) {
        List<Declaration> onMethod = findOnMethod(implementation, type);
        return onMethod.isEmpty() ? findOnClass(implementation, type) : onMethod;
    }

    public static boolean isLocked(Method implementation, Class<?> type) {
        return !findDeclarations(implementation, type).isEmpty();
    }

    /** Whether the method is locked only because its class or one of its interfaces has the annotation. */
    public static boolean isLockedByClass(Method implementation, Class<?> type) {
        return findOnMethod(implementation, type).isEmpty()
                && !findOnClass(implementation, type).isEmpty();
    }

    /** Every method of the type that an annotation applies to, whether or not a proxy can intercept it. */
    public static List<Method> findLockedMethods(Class<?> type) {
        if (!IS_CANDIDATE.get(type)) {
            return List.of();
        }
        return streamImplementations(type, type)
                .filter(method -> isLocked(method, type))
                .toList();
    }

    /** Whether load-time weaving has put the advice into the method itself. */
    public static boolean isWoven(Method method) {
        return method.isAnnotationPresent(Woven.class);
    }

    /** Whether the method is locked only when it is called through the bean's proxy. */
    public static boolean requiresProxy(Method implementation, Class<?> type) {
        return isLocked(implementation, type) && !isWoven(implementation);
    }

    /** The type's methods that {@linkplain #requiresProxy require the proxy}. */
    public static List<Method> findProxiedMethods(Class<?> type) {
        return findLockedMethods(type).stream()
                .filter(method -> !isWoven(method))
                .toList();
    }

    /** A method of the type that {@linkplain #requiresProxy requires the proxy}, and that the supertype has too. */
    public static Optional<Method> findExposedMethod(Class<?> supertype, Class<?> type) {
        return streamImplementations(supertype, type)
                .filter(method -> requiresProxy(method, type))
                .findFirst();
    }

    public static boolean isJdkDefaultMethod(Method method) {
        return method.isDefault() && isDeclaredInJdk(method);
    }

    public static String describeMethod(Method method) {
        // The name of a generated proxy class means nothing to the reader.
        Method declared = Proxy.isProxyClass(method.getDeclaringClass())
                ? ClassUtils.getInterfaceMethodIfPossible(method, null)
                : method;
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(
                        ", ", "@DistributedLock on " + ClassUtils.getQualifiedMethodName(declared) + "(", ")"));
    }

    private static Stream<Method> streamImplementations(Class<?> supertype, Class<?> type) {
        return Stream.concat(
                        Stream.of(ReflectionUtils.getAllDeclaredMethods(supertype)), Stream.of(supertype.getMethods()))
                .filter(ReflectionUtils.USER_DECLARED_METHODS::matches)
                .map(method -> BridgeMethodResolver.findBridgedMethod(findImplementation(method, type)))
                .distinct();
    }

    private static boolean isDeclaredInJdk(Method method) {
        return method.getDeclaringClass().getName().startsWith("java.");
    }

    private static List<Declaration> findOnMethod(Method implementation, Class<?> type) {
        List<Declaration> found = findInMethodHierarchy(implementation);
        if (!found.isEmpty() || implementation.getDeclaringClass() == type) {
            return found;
        }
        // An inherited method may implement an interface that only the subclass declares.
        return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                .flatMap(contract -> findImplementedMethod(contract, implementation, type).stream())
                .map(LockAnnotations::findInMethodHierarchy)
                .filter(declarations -> !declarations.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private static List<Declaration> findInMethodHierarchy(Method method) {
        return selectNearest(MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream(DistributedLock.class)
                .flatMap(annotation -> annotation.getSource() instanceof Method source && !source.isBridge()
                        ? Stream.of(new Declaration(annotation, source))
                        : Stream.empty()));
    }

    /** A class's annotation applies to all public methods of the bean, and an interface's to its own methods. */
    private static List<Declaration> findOnClass(Method implementation, Class<?> type) {
        if (!Modifier.isPublic(implementation.getModifiers())
                || Modifier.isStatic(implementation.getModifiers())
                || (implementation.isSynthetic() && !implementation.isBridge())
                || ReflectionUtils.isObjectMethod(implementation)
                || isDeclaredInJdk(implementation)
                || InjectionMethods.isInjectionMethod(implementation)) {
            return List.of();
        }
        return selectNearest(
                MergedAnnotations.from(ClassUtils.getUserClass(type), SearchStrategy.TYPE_HIERARCHY).stream(
                                DistributedLock.class)
                        .flatMap(annotation -> {
                            Class<?> annotated = (Class<?>) Objects.requireNonNull(annotation.getSource());
                            return findImplementedMethod(annotated, implementation, type)
                                    .or(() -> annotated.isInterface() || !declaresPublicly(type, implementation)
                                            ? Optional.empty()
                                            : Optional.of(implementation))
                                    .map(method -> new Declaration(annotation, method))
                                    .stream();
                        }));
    }

    /** False for the methods that CGLIB adds to a subclass, such as that of a {@code @Configuration} class. */
    private static boolean declaresPublicly(Class<?> type, Method method) {
        return ClassUtils.hasMethod(ClassUtils.getUserClass(type), method.getName(), method.getParameterTypes());
    }

    private static Optional<Method> findImplementedMethod(Class<?> supertype, Method implementation, Class<?> type) {
        return Arrays.stream(supertype.getMethods())
                .filter(method -> method.getName().equals(implementation.getName()))
                .filter(method -> findImplementation(method, type).equals(implementation))
                .map(BridgeMethodResolver::findBridgedMethod)
                .findFirst();
    }

    private static List<Declaration> selectNearest(Stream<Declaration> nearestFirst) {
        List<Declaration> all = nearestFirst.toList();
        return all.stream()
                .filter(found -> found.annotation().getAggregateIndex()
                        == all.getFirst().annotation().getAggregateIndex())
                .toList();
    }

    private static boolean declaresLock(Class<?> type) {
        try {
            return Stream.<AnnotatedElement>concat(Stream.of(type), Stream.of(type.getDeclaredMethods()))
                    .anyMatch(element -> MergedAnnotations.from(element).isPresent(DistributedLock.class));
        } catch (NoClassDefFoundError e) {
            // The type of a lazy bean may need a missing library. Spring then fails to create the bean.
            return false;
        }
    }
}
