package dev.redlock.spring.aop;

import dev.redlock.spring.internal.invocation.LockOperationCache;
import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.metadata.LockAttributeSource;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import dev.redlock.spring.internal.validation.LifecycleMethodValidator;
import dev.redlock.spring.internal.validation.ProxyValidator;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;

/** Validates every bean's locked methods, and completes their proxies. */
final class LockBeanPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton, Ordered {
    private final Map<Class<?>, List<Method>> proxiedMethodsByType = new ConcurrentHashMap<>();
    private final DefaultMethodAdvisor defaultMethodAdvisor = new DefaultMethodAdvisor();
    private final ConfigurableListableBeanFactory beans;
    private final LockAttributeSource attributes;
    private final LockOperationCache operations;
    private final LockAdvisor advisor;
    private final BeanCreationTracker createdBeans;
    private final EarlyProxyExposure earlyProxies;

    LockBeanPostProcessor(
            ConfigurableListableBeanFactory beans,
            LockAttributeSource attributes,
            LockOperationCache operations,
            LockAdvisor advisor,
            BeanCreationTracker createdBeans) {
        this.beans = beans;
        this.attributes = attributes;
        this.operations = operations;
        this.advisor = advisor;
        this.createdBeans = createdBeans;
        earlyProxies = new EarlyProxyExposure(beans);
    }

    /** After the auto-proxy creator, and before those that wrap its proxies in their own. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        List<Method> proxiedMethods = validateClass(bean.getClass());
        if (!proxiedMethods.isEmpty()
                && beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
            LifecycleMethodValidator.validateDefinition(definition, bean.getClass(), proxiedMethods);
        }
        return bean;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        completeProxy(bean);
        if (hasLockAdvice(bean)) {
            earlyProxies.recordEarlyReference(name);
        }
        return bean;
    }

    /** This also sees the products of factory beans, and every instance of a prototype. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        Object exposed = earlyProxies.replaceWithEarlyProxy(bean, name);
        completeProxy(exposed);
        requireLockAdvice(
                exposed, name, "Let Spring create its proxy: return the target itself, or annotate the interface.");
        return exposed;
    }

    /** Covers lazy and scoped beans by their declared types, and resolves the beans that each method needs. */
    @Override
    public void afterSingletonsInstantiated() {
        beans.getBeanNamesIterator().forEachRemaining(name -> {
            Object singleton =
                    beans.containsSingleton(name) && !beans.isFactoryBean(name) ? beans.getSingleton(name) : null;
            Class<?> type = singleton != null ? AopProxyUtils.ultimateTargetClass(singleton) : getDeclaredType(name);
            if (type == null) {
                return;
            }
            validateClass(type);
            LockAnnotations.findLockedMethods(type).forEach(method -> operations.getOperation(method, type));
            if (singleton != null && createdBeans.contains(name)) {
                requireLockAdvice(
                        singleton,
                        name,
                        "It was created too early: let no BeanPostProcessor depend on it, except lazily.");
            }
        });
    }

    private @Nullable Class<?> getDeclaredType(String name) {
        boolean isAbstract = beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name).isAbstract();
        return isAbstract ? null : beans.getType(name, false);
    }

    /** Returns the locked methods that are not woven, and so depend on a proxy. */
    private List<Method> validateClass(Class<?> beanClass) {
        return proxiedMethodsByType.computeIfAbsent(ClassUtils.getUserClass(beanClass), type -> {
            LockAnnotations.findLockedMethods(type).forEach(method -> attributes.getAttribute(method, type));
            List<Method> proxiedMethods = LockAnnotations.findProxiedMethods(type);
            if (!proxiedMethods.isEmpty()) {
                new ProxyValidator(type, attributes).validateClass(proxiedMethods);
                LifecycleMethodValidator.validateClass(type, proxiedMethods);
            }
            return proxiedMethods;
        });
    }

    private void completeProxy(Object bean) {
        advisor.complete(bean);
        if (!(bean instanceof Advised proxy)
                || !advisor.isComplete(proxy)
                || proxy.indexOf(defaultMethodAdvisor) >= 0) {
            return;
        }
        proxy.addAdvisor(defaultMethodAdvisor);
        Object target = AopProxyUtils.getSingletonTarget(proxy);
        if (target != null) {
            Class<?> type = ClassUtils.getUserClass(target);
            List<Method> proxiedMethods = validateClass(type);
            if (AopUtils.isJdkDynamicProxy(proxy)) {
                new ProxyValidator(type, attributes).validateInterfaces(proxiedMethods, proxy.getProxiedInterfaces());
            }
        }
    }

    private void requireLockAdvice(Object bean, String name, String fix) {
        // A scoped or lazy proxy looks up its target as a bean, and that bean has the advice.
        if (hasLockAdvice(bean) || (bean instanceof Advised && AopProxyUtils.getSingletonTarget(bean) == null)) {
            return;
        }
        List<Method> proxiedMethods = validateClass(AopProxyUtils.ultimateTargetClass(bean));
        if (!proxiedMethods.isEmpty()) {
            throw new LockMisuseException(
                    proxiedMethods.getFirst(),
                    "the bean '" + name + "' has no locking proxy, so the method would run unlocked.",
                    fix);
        }
    }

    private boolean hasLockAdvice(@Nullable Object bean) {
        return bean instanceof Advised proxy
                && (advisor.isComplete(proxy) || hasLockAdvice(AopProxyUtils.getSingletonTarget(proxy)));
    }
}
