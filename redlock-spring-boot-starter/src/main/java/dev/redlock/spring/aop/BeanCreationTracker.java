package dev.redlock.spring.aop;

import dev.redlock.spring.internal.invocation.TransactionSupport;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Sees even the beans that are created before ordinary post-processors, and so before any proxy can be made. */
final class BeanCreationTracker implements BeanFactoryPostProcessor {
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        beans.addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (beans.containsBeanDefinition(name)) {
                    names.add(name);
                }
                TransactionSupport.prepareBean(bean);
                return bean;
            }
        });
    }

    /** False for a ready-made object, such as a test's mock, which is registered as it is and gets no advice at all. */
    boolean contains(String name) {
        return names.contains(name);
    }
}
