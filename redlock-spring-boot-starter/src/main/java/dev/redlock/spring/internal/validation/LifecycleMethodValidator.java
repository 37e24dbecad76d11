package dev.redlock.spring.internal.validation;

import dev.redlock.spring.internal.metadata.InjectionMethods;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;

/** Rejects locks on the methods that Spring calls on the target instead of its proxy. */
public final class LifecycleMethodValidator {
    private static final List<String> ANNOTATIONS = List.of(
            "jakarta.annotation.PostConstruct",
            "jakarta.annotation.PreDestroy",
            "javax.annotation.PostConstruct",
            "javax.annotation.PreDestroy");

    private static final String FIX =
            "Make it an @EventListener for ApplicationStartedEvent or ContextClosedEvent instead.";

    private LifecycleMethodValidator() {}

    /** Validates the callbacks that the class declares. */
    public static void validateClass(Class<?> type, List<Method> proxiedMethods) {
        for (Method method : proxiedMethods) {
            if (ANNOTATIONS.stream()
                    .anyMatch(MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY)::isPresent)) {
                throw createException(method);
            }
            if (InjectionMethods.isInjectionMethod(method)) {
                throw new LockMisuseException(
                        method,
                        "Spring injects through it before the bean has a proxy, so it would run unlocked.",
                        FIX);
            }
        }
        rejectMethod(InitializingBean.class.isAssignableFrom(type) ? "afterPropertiesSet" : null, proxiedMethods);
        rejectMethod(DisposableBean.class.isAssignableFrom(type) ? "destroy" : null, proxiedMethods);
    }

    /** Validates the callbacks that one bean's definition names, or lets Spring infer. */
    public static void validateDefinition(
            AbstractBeanDefinition definition, Class<?> type, List<Method> proxiedMethods) {
        String[] destroyMethods = definition.getDestroyMethodNames();
        Stream.of(Stream.ofNullable(definition.getInitMethodNames()), Stream.ofNullable(destroyMethods))
                .flatMap(names -> names.flatMap(Stream::of))
                .forEach(name -> rejectMethod(name, proxiedMethods));
        // Spring never destroys a prototype, and infers nothing for a DisposableBean.
        if (definition.isPrototype() || DisposableBean.class.isAssignableFrom(type)) {
            return;
        }
        if (destroyMethods == null && AutoCloseable.class.isAssignableFrom(type)) {
            rejectMethod("close", proxiedMethods);
        } else if (AbstractBeanDefinition.INFER_METHOD.equals(definition.getDestroyMethodName())) {
            Stream.of("close", "shutdown")
                    .filter(name -> ClassUtils.hasMethod(type, name))
                    .findFirst()
                    .ifPresent(name -> rejectMethod(name, proxiedMethods));
        }
    }

    private static void rejectMethod(@Nullable String name, List<Method> proxiedMethods) {
        for (Method method : proxiedMethods) {
            if (method.getName().equals(name) && method.getParameterCount() == 0) {
                throw createException(method);
            }
        }
    }

    private static LockMisuseException createException(Method method) {
        return new LockMisuseException(
                method, "Spring calls a life cycle method without the bean's proxy, so it would run unlocked.", FIX);
    }
}
