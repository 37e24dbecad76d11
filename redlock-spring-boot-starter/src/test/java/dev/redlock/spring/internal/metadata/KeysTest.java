package dev.redlock.spring.internal.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.annotation.AliasFor;

/** Each method returns the keys that were held while it ran. */
public class KeysTest {
    private static TestApp app;
    private static Service service;

    @BeforeAll
    static void startApplication() {
        app = new TestApp()
                .properties("region=eu")
                .with(context -> context.registerBean("tenant", Tenant.class))
                .start(Service.class);
        service = app.getBean(Service.class);
    }

    @AfterAll
    static void stopApplication() {
        app.close();
    }

    @Test
    void theKeyIsTheNameAndTheValueAndOnlyWithNeitherTheMethod() {
        assertThat(service.lockValue(7)).containsExactly("7");
        assertThat(service.lockNamed(7)).containsExactly("order:7");
        assertThat(service.lockNameOnly()).containsExactly("nightly");
        assertThat(service.lockDefaultKey()).containsExactly(Service.class.getName() + ".lockDefaultKey");
        assertThat(app.getHeldKeys()).isEmpty();
    }

    @Test
    void beansParameterIndexesAndPlaceholdersResolve() {
        assertThat(service.lockPerTenant(7)).containsExactly("eu:acme/7");
    }

    @Test
    void beanMethodAcceptsNullArgument() {
        assertThat(service.lockComputed(null)).containsExactly("acme-null");
    }

    @Test
    void aCollectionOrArrayLocksEachElement() {
        assertThat(service.lockCart(new Cart(List.of(new Line("b"), new Line("a"), new Line("b")))))
                .containsExactly("sku:a", "sku:b");
        assertThat(service.lockValue(new long[] {2, 1})).containsExactly("1", "2");
        assertThat(service.transfer(2, 1)).containsExactly("account:1", "account:2");
    }

    @Test
    void interfacesGenericParentsAndMetaAnnotationsCarryTheAnnotation() {
        assertThat(service.fromInterface(7)).containsExactly("contract:7");
        assertThat(((Handler<String>) service).handle("x")).containsExactly("handled:x");
        assertThat(service.inherited(7)).containsExactly("inherited:7");
        assertThat(service.lockComposed(7)).containsExactly("order:7");
    }

    @Test
    void interfaceProxiesLockToo() {
        try (TestApp plain = new TestApp().startWithInterfaceProxies(InterfaceProxyTarget.class)) {
            assertThat(plain.getBean(Handler.class)).isNotInstanceOf(InterfaceProxyTarget.class);
            @SuppressWarnings("unchecked")
            Handler<TestApp> handler = plain.getBean(Handler.class);
            assertThat(handler.handle(plain)).containsExactly("probe");
        }
    }

    @Test
    void aBeanThatIsItselfAProxyLocksByItsInterface() {
        TestApp proxyApp = new TestApp();
        Contract repository = (Contract) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Contract.class},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(this, arguments)
                        : proxyApp.getHeldKeys());
        try (proxyApp) {
            proxyApp.with(context -> context.registerBean(Contract.class, () -> repository))
                    .start(Tenant.class);
            assertThat(proxyApp.getBean(Contract.class).fromInterface(7)).containsExactly("contract:7");
        }
    }

    static Stream<Arguments> listStableValues() {
        UUID id = new UUID(1, 2);
        return Stream.of(
                Arguments.of(id, id.toString()),
                Arguments.of(TimeUnit.DAYS, "DAYS"),
                Arguments.of(new BigDecimal("70.00"), "70"),
                Arguments.of(Optional.of(7), "7"),
                Arguments.of(new Line("ann.Lee@decade.org"), "Line[sku=ann.Lee@decade.org]"),
                Arguments.of("java.lang.Object@1b6d3586", "java.lang.Object@1b6d3586"),
                Arguments.of("#{T(System).exit(1)} ${region}\n*", "#{T(System).exit(1)} ${region}\n*"));
    }

    @ParameterizedTest
    @MethodSource("listStableValues")
    void aValueBecomesItsText(Object value, String key) {
        assertThat(service.lockValue(value)).containsExactly(key);
    }

    static Stream<Arguments> listInvalidValues() {
        return Stream.of(
                Arguments.of(null, "is null"),
                Arguments.of(Optional.empty(), "is null"),
                Arguments.of(Arrays.asList("a", null), "is null"),
                Arguments.of(" \t", "is blank"),
                Arguments.of(List.of(), "empty collection"),
                Arguments.of(new Object(), "default toString"),
                Arguments.of(List.of(new Tenant()), "default toString"),
                Arguments.of(new Wrapper(new Tenant()), "default toString"),
                Arguments.of(new Wrapper(new byte[1]), "default toString"),
                Arguments.of(new byte[] {1}, "byte[] as one key"),
                Arguments.of(Map.of(1, 2), "as one key"),
                Arguments.of(List.of(List.of(1)), "as one key"));
    }

    @ParameterizedTest
    @MethodSource("listInvalidValues")
    void invalidKeyThrowsBeforeAnyLockIsTaken(Object value, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> service.lockNamed(value))
                .withMessageContainingAll("Service.lockNamed(Object)", "#id", reason);
        assertThat(app.getHeldKeys()).isEmpty();
    }

    @Test
    void thePartsOfAConcatenationAreTheSameInEveryJvmToo() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> service.lockPerTenant(new Object()))
                .withMessageContaining("default toString");
        assertThat(service.lockPerTenant(new BigDecimal("7.0"))).containsExactly("eu:acme/7");
    }

    @Test
    void aFailedEvaluationNamesTheMethod() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> service.lockCart(null))
                .withMessageContainingAll("Service.lockCart(Cart)", "'lines'");
    }

    @Test
    void anOverlongKeyIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> service.lockValue("x".repeat(1025)))
                .withMessageContaining("bytes");
    }

    public record Line(String sku) {}

    public record Cart(List<Line> lines) {}

    record Wrapper(Object content) {}

    public static class Tenant {
        public String id() {
            return "acme";
        }

        public String key(String suffix) {
            return "acme-" + suffix;
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @DistributedLock(name = "order")
    @interface OrderLock {
        @AliasFor(annotation = DistributedLock.class, attribute = "key")
        String value();
    }

    interface Contract {
        @DistributedLock(name = "contract", key = "#id")
        List<String> fromInterface(long id);

        @DistributedLock(name = "inherited", key = "#id")
        List<String> inherited(long id);
    }

    interface Handler<T> {
        @DistributedLock(name = "handled", key = "#message")
        List<String> handle(T message);
    }

    static class InterfaceProxyTarget implements Handler<TestApp> {
        @Override
        @DistributedLock(name = "probe")
        public List<String> handle(TestApp message) {
            return message.getHeldKeys();
        }
    }

    public static class Base {
        public List<String> inherited(long id) {
            return app.getHeldKeys();
        }
    }

    public static class Service extends Base implements Contract, Handler<String> {
        @DistributedLock(key = "#id")
        public List<String> lockValue(Object id) {
            return app.getHeldKeys();
        }

        @DistributedLock(name = "order", key = "#id")
        public List<String> lockNamed(Object id) {
            return app.getHeldKeys();
        }

        @DistributedLock(name = "nightly")
        public List<String> lockNameOnly() {
            return app.getHeldKeys();
        }

        @DistributedLock
        List<String> lockDefaultKey() {
            return app.getHeldKeys();
        }

        @DistributedLock(name = "${region}", key = "@tenant.id() + '/' + #p0")
        public List<String> lockPerTenant(Object id) {
            return app.getHeldKeys();
        }

        @DistributedLock(key = "@tenant.key(#suffix)")
        public List<String> lockComputed(String suffix) {
            return app.getHeldKeys();
        }

        @DistributedLock(name = "sku", key = "#cart.lines.![sku]")
        public List<String> lockCart(Cart cart) {
            return app.getHeldKeys();
        }

        @DistributedLock(name = "account", key = "{#from, #to}")
        public List<String> transfer(long from, long to) {
            return app.getHeldKeys();
        }

        @OrderLock("#id")
        public List<String> lockComposed(long id) {
            return app.getHeldKeys();
        }

        @Override
        public List<String> fromInterface(long renamed) {
            return app.getHeldKeys();
        }

        @Override
        public List<String> handle(String message) {
            return app.getHeldKeys();
        }
    }
}
