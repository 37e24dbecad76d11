package dev.redlock.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;

class InterfaceProxyTest {

    @Test
    void lockedMethodOutsideTheProxiedInterfacesFailsStartup() {
        assertThatThrownBy(() -> new TestApp()
                        .startWithInterfaceProxies(PartialContract.class)
                        .close())
                .hasMessageContainingAll("PartialContract.pay()", "spring.aop.proxy-target-class");
    }

    @ParameterizedTest
    @ValueSource(classes = {ProxyFromFactoryBean.class, PrototypeProxy.class})
    void annotatedTargetBehindTheApplicationsOwnProxyIsRefused(Class<?> configuration) {
        assertThatThrownBy(() -> {
                    try (TestApp app = TestApp.of(configuration)) {
                        app.context.getBean("handler");
                    }
                })
                .rootCause()
                .hasMessageContainingAll("Handler.apply(String)", "no locking proxy");
    }

    @Test
    void scopedProxyLocksThroughItsTarget() {
        try (TestApp app = TestApp.of(ScopedProxy.class)) {
            assertThat(getHandler(app).apply("a")).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void defaultMethodOfJdkInterfaceCallsThroughTheProxy(boolean classProxies) {
        TestApp app = new TestApp().with(context -> context.registerBean("handler", Handler.class));
        try (TestApp _ = classProxies ? app.start(Object.class) : app.startWithInterfaceProxies(Object.class)) {
            assertThat(getHandler(app).andThen(token -> -token).apply("a")).isNegative();
        }
    }

    @SuppressWarnings("unchecked")
    private static Function<String, Long> getHandler(TestApp app) {
        return app.context.getBean("handler", Function.class);
    }

    static class Handler implements Function<String, Long> {
        @Override
        @DistributedLock(key = "#message")
        public Long apply(String message) {
            return CurrentLease.get().fencingToken();
        }
    }

    static class PartialContract implements Runnable {
        @Override
        public void run() {}

        @DistributedLock
        public void pay() {}
    }

    static class ProxyFromFactoryBean {
        @Bean
        FactoryBean<Object> handler() {
            return new FactoryBean<>() {
                @Override
                public Object getObject() {
                    return new ProxyFactory(new Handler()).getProxy();
                }

                @Override
                public Class<?> getObjectType() {
                    return Function.class;
                }
            };
        }
    }

    static class PrototypeProxy {
        @Bean
        @Scope("prototype")
        Object handler() {
            return new ProxyFactory(new Handler()).getProxy();
        }
    }

    static class ScopedProxy {
        @Bean
        @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Handler handler() {
            return new Handler();
        }
    }
}
