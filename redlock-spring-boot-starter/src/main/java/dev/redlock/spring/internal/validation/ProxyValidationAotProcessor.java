package dev.redlock.spring.internal.validation;

import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.metadata.LockAttributeSource;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.util.ClassUtils;

/** Searches for calls on {@code this} during an ahead-of-time build, because a native image has no class files. */
final class ProxyValidationAotProcessor implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
        List<Method> proxiedMethods = LockAnnotations.findProxiedMethods(type);
        if (!proxiedMethods.isEmpty()) {
            new ProxyValidator(type, new LockAttributeSource(bean.getBeanFactory())).validateClass(proxiedMethods);
        }
        return null;
    }
}
