package dev.redlock.spring.internal.validation;

import static dev.redlock.spring.StartupAssertions.assertStartupFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import dev.redlock.spring.internal.validation.StartupValidationTest.Pay;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Calls on {@code this} in Java. The module verification/kotlin covers Kotlin. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class SelfInvocationTest {

    static Stream<Arguments> listSelfInvocations() {
        return Stream.of(
                arguments(SelfCall.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallInLambda.class, "a lambda in callPay", "another bean"),
                arguments(SelfReference.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallInInnerClass.class, "$1.getAsLong", "another bean"),
                arguments(SelfCallInParent.class, "from handleAll of " + Template.class.getName(), "another bean"),
                arguments(SelfCallUnderAnotherLock.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallForAnotherKey.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallFromTheReadSide.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallInStaticMethod.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallThroughCapturedVariable.class, "a lambda in callPay", "another bean"),
                arguments(SelfCallInLocalClassOfInnerClass.class, "getAsLong", "another bean"),
                arguments(SelfCallThroughField.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallThroughGetter.class, "on 'this' from callPay", "another bean"),
                arguments(SelfCallInCollaborator.class, "Collaborator.payOrder", "another bean"),
                arguments(DeferredReferenceUnderSameLock.class, "on 'this' from callPay", "another bean"),
                arguments(PassedToExecutor.class, "to Executor.execute", "injected proxy"),
                arguments(AddedToCollection.class, "to List.add", "injected proxy"),
                arguments(StoredInStaticField.class, "StoredInStaticField.instance", "injected proxy"),
                arguments(ComposedWithAndThen.class, "to ComposedWithAndThen.andThen", "injected proxy"),
                arguments(InterfaceProxyBean.class, "from payAll of " + Repository.class.getName(), "another bean"));
    }

    @ParameterizedTest
    @MethodSource("listSelfInvocations")
    void selfInvocationFailsStartup(Class<?> bean, String problem, String fix) {
        assertStartupFails(new TestApp(), problem, fix, bean);
    }

    @Test
    void selfInvocationFailsAheadOfTimeProcessing() {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("bean", new RootBeanDefinition(SelfCall.class));

        assertThatThrownBy(() -> AotServices.factories()
                        .load(BeanRegistrationAotProcessor.class)
                        .forEach(processor -> processor.processAheadOfTime(RegisteredBean.of(beans, "bean"))))
                .hasMessageContaining("on 'this' from callPay");
    }

    @Test
    void callsThatKeepTheLockAreAllowed() {
        try (TestApp app = TestApp.of(SafeCalls.class)) {
            SafeCalls bean = app.getBean(SafeCalls.class);
            assertThat(List.of(bean.payThroughProxy(1, true), bean.payUnderSameLock("note", 1L), bean.pay(1)))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void usesOfThisThatReachNoUnlockedCallAreAllowed() {
        try (TestApp app = TestApp.of(SafeUsesOfThis.class)) {
            SafeUsesOfThis bean = app.getBean(SafeUsesOfThis.class);
            assertThat(bean.payThroughField()).isPositive();
            assertThat(bean.payInBatch(List.of(1L, 2L))).hasSize(2).allMatch(token -> token > 0);
        }
    }

    static class SelfCall extends Pay {
        long callPay(boolean first) {
            return pay(first ? 1 : 2);
        }
    }

    static class SelfCallInLambda extends Pay {
        LongSupplier callPay() {
            return () -> pay(1);
        }
    }

    static class SelfReference extends Pay {
        void callPay(List<Long> ids) {
            ids.forEach(this::pay);
        }
    }

    static class SelfCallInInnerClass extends Pay {
        LongSupplier callPay() {
            return new LongSupplier() {
                @Override
                public long getAsLong() {
                    return pay(1);
                }
            };
        }
    }

    abstract static class Template<T> {
        void handleAll(T item) {
            pay(item);
        }

        abstract void pay(T item);
    }

    static class SelfCallInParent extends Template<String> {
        @Override
        @DistributedLock(key = "#item")
        void pay(String item) {}
    }

    static class SelfCallUnderAnotherLock extends Pay {
        @DistributedLock(name = "user", key = "#id")
        long callPay(long id) {
            return pay(id);
        }
    }

    static class SelfCallForAnotherKey extends Pay {
        @DistributedLock(name = "order", key = "#id")
        long callPay(long id) {
            return pay(id + 1);
        }
    }

    static class SelfCallFromTheReadSide extends Pay {
        @DistributedLock(name = "order", key = "#id", shared = true)
        long callPay(long id) {
            return pay(id);
        }
    }

    static class SafeCalls extends Pay {
        @Autowired
        SafeCalls self;

        long payThroughProxy(long id, boolean injected) {
            return (injected ? self : this).pay(id);
        }

        @DistributedLock(name = "order", key = "#orderId")
        long payUnderSameLock(String note, Long orderId) {
            return pay(orderId);
        }

        @Override
        long pay(long id) {
            return super.pay(id);
        }
    }

    static class SafeUsesOfThis {
        @Autowired
        SafeUsesOfThis self = this;

        long payThroughField() {
            return self.pay(1);
        }

        String describe(ApplicationContext context) {
            context.publishEvent(this);
            return formatName(this) + Objects.hashCode(this);
        }

        static String formatName(SafeUsesOfThis bean) {
            return bean.getClass().getName();
        }

        @DistributedLock(name = "batch")
        List<Long> payInBatch(List<Long> ids) {
            ids.forEach(id -> pay(id));
            return ids.stream().map(this::pay).toList();
        }

        @DistributedLock(name = "batch")
        long pay(long id) {
            return CurrentLease.get().fencingToken();
        }
    }

    static class SelfCallInStaticMethod extends Pay {
        long callPay() {
            return payFirst(this);
        }

        static long payFirst(Pay bean) {
            return bean.pay(1);
        }
    }

    static class SelfCallThroughCapturedVariable extends Pay {
        LongSupplier callPay() {
            Pay bean = this;
            return () -> bean.pay(1);
        }
    }

    static class SelfCallInLocalClassOfInnerClass extends Pay {
        Object callPay() {
            return new Inner();
        }

        class Inner {
            LongSupplier createSupplier() {
                return new LongSupplier() {
                    @Override
                    public long getAsLong() {
                        return pay(1);
                    }
                };
            }
        }
    }

    static class SelfCallThroughField extends Pay {
        private final Pay self = this;

        long callPay() {
            return self.pay(1);
        }
    }

    static class SelfCallThroughGetter extends Pay {
        long callPay() {
            return getSelf().pay(1);
        }

        Pay getSelf() {
            return this;
        }
    }

    record Collaborator(Pay bean) {
        long payOrder() {
            return bean.pay(1);
        }
    }

    static class SelfCallInCollaborator extends Pay {
        final Collaborator collaborator = new Collaborator(this);
    }

    static class DeferredReferenceUnderSameLock {
        @DistributedLock(name = "job")
        void callPay(Executor executor) {
            executor.execute(this::pay);
        }

        @DistributedLock(name = "job")
        void pay() {}
    }

    static class Job implements Runnable {
        @Override
        @DistributedLock
        public void run() {}
    }

    static class PassedToExecutor extends Job {
        void submit(Executor executor) {
            executor.execute(this);
        }
    }

    static class AddedToCollection extends Job {
        void register(List<Runnable> jobs) {
            jobs.add(this);
        }
    }

    @SuppressWarnings("StaticAssignmentInConstructor")
    static class StoredInStaticField extends Job {
        static Runnable instance;

        StoredInStaticField() {
            instance = this;
        }
    }

    static class ComposedWithAndThen implements Consumer<String> {
        Consumer<String> compose() {
            return andThen(_ -> {});
        }

        @Override
        @DistributedLock
        public void accept(String message) {}
    }

    public interface Repository {
        @DistributedLock(key = "#id")
        void pay(long id);

        default void payAll() {
            pay(1);
        }
    }

    /** A bean that is a JDK proxy itself, as a Spring Data repository or an HTTP client is. */
    static class InterfaceProxyBean {
        @Bean
        Repository repository() {
            return ProxyFactory.getProxy(Repository.class, (MethodInterceptor) _ -> null);
        }
    }
}
