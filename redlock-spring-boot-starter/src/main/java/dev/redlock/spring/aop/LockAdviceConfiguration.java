package dev.redlock.spring.aop;

import dev.redlock.spring.internal.invocation.ClientShutdownOrder;
import dev.redlock.spring.internal.invocation.GracefulShutdownLifecycle;
import dev.redlock.spring.internal.invocation.LockAdvice;
import dev.redlock.spring.internal.invocation.LockDefaults;
import dev.redlock.spring.internal.invocation.LockOperationCache;
import dev.redlock.spring.internal.metadata.LockAttributeSource;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.type.AnnotationMetadata;

/** The beans of the advice. They are created very early, so they look up clients and {@link LockDefaults} later. */
@Configuration(proxyBeanMethods = false)
@Import(LockAdviceConfiguration.Proxies.class)
public final class LockAdviceConfiguration {
    LockAdviceConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockAttributeSource redlockAttributeSource(ConfigurableListableBeanFactory beans) {
        return new LockAttributeSource(beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockOperationCache redlockOperationCache(
            LockAttributeSource attributes, ConfigurableListableBeanFactory beans) {
        return new LockOperationCache(attributes, beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockAdvice redlockAdvice(LockOperationCache operations, ConfigurableListableBeanFactory beans) {
        return new LockAdvice(operations, beans);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LockAdvisor redlockAdvisor(LockAdvice advice) {
        return new LockAdvisor(advice);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnClass(name = "org.aspectj.lang.ProceedingJoinPoint")
    static WovenAdvice redlockWovenAdvice(LockAdvice advice) {
        return new WovenAdvice(advice);
    }

    @Bean
    static BeanCreationTracker redlockCreatedBeans() {
        return new BeanCreationTracker();
    }

    /** It asks for the woven advice so that this is ready before any of the application's beans. */
    @Bean
    static LockBeanPostProcessor redlockLockedBeans(
            ConfigurableListableBeanFactory beans,
            LockAttributeSource attributes,
            LockOperationCache operations,
            LockAdvisor advisor,
            BeanCreationTracker created,
            ObjectProvider<WovenAdvice> woven) {
        woven.getIfAvailable();
        return new LockBeanPostProcessor(beans, attributes, operations, advisor, created);
    }

    @Bean
    static GracefulShutdownLifecycle redlockGracefulShutdown() {
        return new GracefulShutdownLifecycle();
    }

    @Bean
    static ClientShutdownOrder redlockClientShutdownOrder(ConfigurableListableBeanFactory beans) {
        return new ClientShutdownOrder(beans);
    }

    /** Keeps the annotation working with {@code spring.aop.auto=false}. */
    static final class Proxies implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
