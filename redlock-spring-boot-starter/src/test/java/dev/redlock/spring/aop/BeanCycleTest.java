package dev.redlock.spring.aop;

import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** In a circular reference, Spring passes the target, not the proxy, to the post-processors that register callbacks. */
class BeanCycleTest {

    @ParameterizedTest
    @ValueSource(
            classes = {ScheduledJob.class, InterfaceListener.class, AnnotatedListener.class, MessageListener.class})
    void callbackOfBeanInCycleRunsLocked(Class<? extends SelfInjectingBean> type) {
        try (TestApp app = TestApp.of(Infrastructure.class, type)) {
            app.getBean(ListenerRegistrar.class).listeners.forEach(Runnable::run);
            SelfInjectingBean bean = app.getBean(type);

            waitUntil(() -> assertThat(bean.getLockStates()).isNotEmpty());
            assertThat(bean.getLockStates()).containsOnly(true);
            assertThat(bean.getSelf()).isSameAs(bean);
        }
    }

    @Test
    void listenerInCycleReceivesEachEventOnce() {
        try (TestApp app = TestApp.of(InterfaceListener.class)) {
            assertThat(app.getBean(InterfaceListener.class).getLockStates()).containsExactly(true);
        }
    }

    @Test
    void callbackInCycleOfTwoBeansRunsLocked() {
        try (TestApp app = TestApp.of(Infrastructure.class, FirstOfPair.class, SecondOfPair.class)) {
            app.getBean(ListenerRegistrar.class).listeners.forEach(Runnable::run);
            assertThat(app.getBean(FirstOfPair.class).getLockStates()).containsExactly(true);
        }
    }

    @EnableScheduling
    static class Infrastructure {
        @Bean
        static ListenerRegistrar listenerRegistrar() {
            return new ListenerRegistrar();
        }
    }

    /** Keeps the object that it is given, as the post-processors of Kafka, Rabbit and JMS listeners do. */
    static class ListenerRegistrar implements BeanPostProcessor {
        final List<Runnable> listeners = new ArrayList<>();

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (bean instanceof Runnable listener) {
                listeners.add(listener);
            }
            return bean;
        }
    }

    static class RecordingBean {
        private final List<Boolean> lockStates = new CopyOnWriteArrayList<>();

        void recordLockState() {
            lockStates.add(catchThrowable(CurrentLease::get) == null);
        }

        List<Boolean> getLockStates() {
            return lockStates;
        }
    }

    static class SelfInjectingBean extends RecordingBean {
        @Autowired
        private SelfInjectingBean self;

        SelfInjectingBean getSelf() {
            return self;
        }
    }

    static class ScheduledJob extends SelfInjectingBean {
        @Scheduled(fixedDelay = 60_000)
        @DistributedLock
        void runJob() {
            recordLockState();
        }
    }

    static class InterfaceListener extends SelfInjectingBean implements ApplicationListener<ContextRefreshedEvent> {
        @Override
        @DistributedLock
        public void onApplicationEvent(ContextRefreshedEvent event) {
            recordLockState();
        }
    }

    static class AnnotatedListener extends SelfInjectingBean {
        @EventListener(ContextRefreshedEvent.class)
        @DistributedLock
        void onRefresh() {
            recordLockState();
        }
    }

    static class MessageListener extends SelfInjectingBean implements Runnable {
        @Override
        @DistributedLock
        public void run() {
            recordLockState();
        }
    }

    static class FirstOfPair extends RecordingBean implements Runnable {
        @Autowired
        SecondOfPair second;

        @Override
        @DistributedLock
        public void run() {
            recordLockState();
        }
    }

    static class SecondOfPair {
        @Autowired
        FirstOfPair first;
    }
}
