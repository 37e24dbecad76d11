package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.expression.EvaluationContext;

/** Parses each locked method's annotation once. */
public final class LockAttributeSource {
    private final Map<MethodClassKey, LockAttribute> attributes = new ConcurrentHashMap<>();
    private final ConfigurableBeanFactory beans;
    private final EvaluationContext expressions;

    public LockAttributeSource(ConfigurableBeanFactory beans) {
        this.beans = beans;
        expressions = KeyContext.createSharedContext(beans, beans.getBeanClassLoader());
    }

    public LockAttribute getAttribute(Method implementation, Class<?> type) {
        return attributes.computeIfAbsent(
                new MethodClassKey(implementation, type),
                key -> new LockAttribute(implementation, type, beans, expressions));
    }
}
