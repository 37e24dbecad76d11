package dev.redlock.spring.internal.invocation;

import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.metadata.LockAttributeSource;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ClassUtils;

/** Resolves the beans of each locked method once. */
public final class LockOperationCache {
    private final Map<MethodClassKey, LockOperation> operations = new ConcurrentHashMap<>();
    private final LockAttributeSource attributes;
    private final BeanFactory beans;

    public LockOperationCache(LockAttributeSource attributes, BeanFactory beans) {
        this.attributes = attributes;
        this.beans = beans;
    }

    /** The operation for a call of {@code method}, which may be an interface's, on an instance of {@code type}. */
    public LockOperation getOperation(Method method, Class<?> type) {
        MethodClassKey key = new MethodClassKey(method, type);
        LockOperation operation = operations.get(key);
        if (operation == null) {
            // Not computeIfAbsent: the constructor creates beans, which may call locked methods.
            Class<?> userType = ClassUtils.getUserClass(type);
            operation = new LockOperation(
                    attributes.getAttribute(LockAnnotations.findImplementation(method, userType), userType), beans);
            operations.put(key, operation);
        }
        return operation;
    }
}
