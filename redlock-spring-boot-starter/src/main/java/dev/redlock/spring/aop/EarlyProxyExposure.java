package dev.redlock.spring.aop;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Shows post-processors the proxy of a bean that is in a circular reference. Spring creates that proxy early and then
 * passes them the target, on which they would register scheduled methods and listeners. Spring also requires the
 * target back from the last post-processor, so this one runs last and restores it.
 */
final class EarlyProxyExposure implements BeanPostProcessor {
    private final Set<String> earlyReferencedBeans = ConcurrentHashMap.newKeySet();
    private final Map<String, Object> replacedTargets = new ConcurrentHashMap<>();
    private final ConfigurableListableBeanFactory beans;

    EarlyProxyExposure(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    void recordEarlyReference(String beanName) {
        earlyReferencedBeans.add(beanName);
        // Adding it again moves it to the end.
        beans.addBeanPostProcessor(this);
    }

    /** Returns the early proxy if the bean has one, and otherwise the bean. */
    Object replaceWithEarlyProxy(Object bean, String beanName) {
        if (!earlyReferencedBeans.remove(beanName)) {
            return bean;
        }
        replacedTargets.put(beanName, bean);
        return Objects.requireNonNull(beans.getSingleton(beanName));
    }

    /** If a post-processor has wrapped the proxy, the wrapper stays, and Spring reports the circular reference. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        Object target = replacedTargets.remove(beanName);
        return target != null && bean == beans.getSingleton(beanName) ? target : bean;
    }
}
