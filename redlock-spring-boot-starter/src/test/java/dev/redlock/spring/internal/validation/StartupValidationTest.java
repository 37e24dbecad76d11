package dev.redlock.spring.internal.validation;

import static dev.redlock.spring.StartupAssertions.assertStartupFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.LockInspector;
import dev.redlock.internal.memory.MemoryStore;
import dev.redlock.spi.Capability;
import dev.redlock.spi.Claim;
import dev.redlock.spi.ClaimRequest;
import dev.redlock.spi.LockClients;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreStatus;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.OnBusy;
import dev.redlock.spring.TestApp;
import dev.redlock.spring.aop.LockAdviceConfiguration;
import dev.redlock.spring.internal.metadata.KeysTest;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Mono;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class StartupValidationTest {

    static Stream<Arguments> listMisuses() {
        return Stream.of(
                arguments(Private.class, "private method", "public"),
                arguments(Final.class, "final method", "public"),
                arguments(Static.class, "static method", "public"),
                arguments(FinalClass.class, "class is final", "Remove final"),
                arguments(LazyBean.class, "private method", "public"),
                arguments(PostConstructMethod.class, "life cycle", "@EventListener"),
                arguments(PreDestroyMethod.class, "life cycle", "@EventListener"),
                arguments(Initializing.class, "life cycle", "@EventListener"),
                arguments(NamedInitMethod.class, "life cycle", "@EventListener"),
                arguments(Closeable.class, "life cycle", "@EventListener"),
                arguments(InferredDestroyMethod.class, "life cycle", "@EventListener"),
                arguments(InjectionMethod.class, "injects", "@EventListener"),
                arguments(AwareMethod.class, "injects", "@EventListener"),
                arguments(Unparsable.class, "does not parse", "SpEL"),
                arguments(Misspelt.class, "#idd, which is not a parameter", "Use #id or #amount"),
                arguments(BareWord.class, "bare word id", "Write #id"),
                arguments(UnknownBean.class, "@tenant", "bean's name"),
                arguments(ExpressionAsName.class, "looks like an expression", "key"),
                arguments(BadDuration.class, "waitTime \"soon\" is not a duration", "500ms"),
                arguments(NegativeDuration.class, "negative", "500ms"),
                arguments(UnknownPlaceholder.class, "placeholder", "Set that property"),
                arguments(LeastOverMost.class, "longer than holdAtMost", "Shorten"),
                arguments(ZeroAtMost.class, "holdAtMost is zero", "leave it out"),
                arguments(SkipPrimitive.class, "no int to return", "Optional"),
                arguments(PlainFuture.class, "returns Future", "CompletableFuture"),
                arguments(PlainPublisher.class, "returns Publisher", "Flux"),
                arguments(Deferred.class, "returns DeferredResult", "CompletableFuture"),
                arguments(TwoLocks.class, "more than one", "{#from, #to}"),
                arguments(UnknownClient.class, "'other'", "LockClient bean"),
                arguments(FencedShared.class, "no fencing token", "Remove"),
                arguments(FencedMono.class, "asynchronous", "JdbcFence.check"),
                arguments(FencedReadOnly.class, "can write", "read-write"),
                arguments(FencedWithoutDatabase.class, "JdbcFence bean", "DataSource"));
    }

    @ParameterizedTest
    @MethodSource("listMisuses")
    void misuseFailsStartupAndNamesMethodAndFix(Class<?> bean, String problem, String fix) {
        assertStartupFails(new TestApp(), problem, fix, bean);
    }

    @ParameterizedTest
    @ValueSource(classes = {Fair.class, Shared.class, AtLeast.class, Projected.class, ListProperty.class})
    void unsupportedCapabilityFailsStartup(Class<?> bean) {
        TestApp app = new TestApp();
        assertStartupFails(
                app.client(() -> LockClients.create(_ -> new PlainStore(app.store))), "does not offer", "store", bean);
    }

    @Test
    void beanCreatedBeforeAutoProxyingFailsStartup() {
        TestApp app = new TestApp()
                .with(context -> context.registerBean(
                        EarlyProcessor.class, () -> new EarlyProcessor(context.getBean(Pay.class))));
        assertStartupFails(app, "no locking proxy", "BeanPostProcessor", Pay.class);
    }

    @Test
    void registeredMockNeedsNoProxy() {
        Pay mock = new Pay();
        try (TestApp app = new TestApp()
                .with(context -> context.getBeanFactory().registerSingleton("pay", mock))
                .start(Fair.class)) {
            assertThat(app.getBean(Pay.class)).isSameAs(mock);
        }
    }

    @Test
    void withoutParameterNamesOnlyIndexesWork(@TempDir Path directory) throws IOException, ClassNotFoundException {
        String source = """
                public class Bare {
                    public static class Named {
                        @dev.redlock.spring.DistributedLock(key = "#id") public void pay(long id) {}
                    }
                    public static class Positional implements java.util.function.Consumer<Runnable> {
                        @dev.redlock.spring.DistributedLock(key = "#p0 != null") public void accept(Runnable r) { r.run(); }
                    }
                }""";
        Path file = Files.writeString(directory.resolve("Bare.java"), source);
        String annotation = DistributedLock.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", annotation, file.toString());

        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            assertStartupFails(new TestApp(), "without parameter names", "-parameters", loader.loadClass("Bare$Named"));
            try (TestApp app = new TestApp()
                    .with(context -> context.setClassLoader(loader))
                    .start(loader.loadClass("Bare$Positional"))) {
                @SuppressWarnings("unchecked")
                Consumer<Runnable> positional = app.getBean(Consumer.class);
                positional.accept(() -> assertThat(app.getHeldKeys()).containsExactly("true"));
            }
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void bootPrintsTheAnalysis(CapturedOutput output) {
        assertThat(catchThrowable(() -> new SpringApplicationBuilder(Private.class, LockAdviceConfiguration.class)
                        .web(WebApplicationType.NONE)
                        .run()))
                .isNotNull();
        assertThat(output.getAll())
                .containsSubsequence("APPLICATION FAILED TO START", "Private.pay()", "Action:", "Make it a public");
    }

    /** Offers only the plain lock. */
    private record PlainStore(MemoryStore store) implements LockStore {
        @Override
        public Set<Capability> getCapabilities() {
            return Set.of();
        }

        @Override
        public CompletableFuture<Void> start() {
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public Duration getLeaseDuration() {
            return store.getLeaseDuration();
        }

        @Override
        public Claim createClaim(ClaimRequest request, Claim.Listener listener) {
            return store.createClaim(request, listener);
        }

        @Override
        public StoreStatus getStatus() {
            return store.getStatus();
        }

        @Override
        public CompletableFuture<List<LockInspector.Holder>> findHolders(String key) {
            return store.findHolders(key);
        }

        @Override
        public void close() {}
    }

    static class Private {
        @DistributedLock
        private void pay() {}
    }

    static class PostConstructMethod {
        @PostConstruct
        @DistributedLock
        void pay() {}
    }

    static class PreDestroyMethod {
        @PreDestroy
        @DistributedLock
        void pay() {}
    }

    static class Initializing implements InitializingBean {
        @Override
        @DistributedLock
        public void afterPropertiesSet() {}
    }

    static class NamedInitMethod {
        @Bean(initMethod = "pay")
        Checkout checkout() {
            return new Checkout();
        }

        static class Checkout {
            @DistributedLock
            void pay() {}
        }
    }

    static class Closeable implements AutoCloseable {
        @Override
        @DistributedLock
        public void close() {}
    }

    static class InferredDestroyMethod {
        @Bean
        Exporter exporter() {
            return new Exporter();
        }

        public static class Exporter {
            @DistributedLock
            public void shutdown() {}
        }
    }

    static class InjectionMethod {
        @Autowired
        @DistributedLock
        void pay(ApplicationContext context) {}
    }

    static class AwareMethod implements BeanNameAware {
        @Override
        @DistributedLock
        public void setBeanName(String name) {}
    }

    static class Final {
        @DistributedLock
        final void pay() {}
    }

    static class Static {
        @DistributedLock
        static void pay() {}
    }

    static final class FinalClass {
        @DistributedLock
        void pay() {}
    }

    @Lazy
    static class LazyBean {
        @DistributedLock
        private void pay() {}
    }

    static class Unparsable {
        @DistributedLock(key = "order:#id")
        void pay(long id) {}
    }

    static class Misspelt {
        @DistributedLock(key = "#amount > 0 ? #idd : 0")
        void pay(long id, int amount) {}
    }

    static class BareWord {
        @DistributedLock(key = "id")
        void pay(long id) {}
    }

    static class UnknownBean {
        @DistributedLock(key = "@tenant.id()")
        void pay() {}
    }

    static class ExpressionAsName {
        @DistributedLock(name = "#id")
        void pay(long id) {}
    }

    static class BadDuration {
        @DistributedLock(waitTime = "soon")
        void pay() {}
    }

    static class NegativeDuration {
        @DistributedLock(holdAtLeast = "-1s")
        void pay() {}
    }

    static class UnknownPlaceholder {
        @DistributedLock(name = "${missing}")
        void pay() {}
    }

    static class LeastOverMost {
        @DistributedLock(holdAtLeast = "2m", holdAtMost = "1m")
        void pay() {}
    }

    static class ZeroAtMost {
        @DistributedLock(holdAtMost = "0s")
        void pay() {}
    }

    static class SkipPrimitive {
        @DistributedLock(onBusy = OnBusy.SKIP)
        int pay() {
            return 0;
        }
    }

    static class PlainFuture {
        @DistributedLock
        Future<String> pay() {
            return new CompletableFuture<>();
        }
    }

    static class PlainPublisher {
        @DistributedLock
        Publisher<String> pay() {
            return null;
        }
    }

    static class Deferred {
        @DistributedLock
        DeferredResult<String> pay() {
            return null;
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @DistributedLock(name = "order")
    @interface OrderLock {}

    static class TwoLocks {
        @OrderLock
        @DistributedLock
        void pay() {}
    }

    static class UnknownClient {
        @DistributedLock(client = "other")
        void pay() {}
    }

    static class FencedShared {
        @DistributedLock(fenced = true, shared = true)
        void pay() {}
    }

    static class FencedMono {
        @DistributedLock(fenced = true)
        Mono<Void> pay() {
            return null;
        }
    }

    static class FencedReadOnly {
        @Transactional(readOnly = true)
        @DistributedLock(fenced = true)
        void pay() {}
    }

    static class FencedWithoutDatabase {
        @DistributedLock(fenced = true)
        void pay() {}
    }

    static class Fair {
        @DistributedLock(fair = true)
        void pay() {}
    }

    static class Shared {
        @DistributedLock(shared = true)
        void pay() {}
    }

    static class AtLeast {
        @DistributedLock(holdAtLeast = "1s")
        void pay() {}
    }

    static class Projected {
        @DistributedLock(key = "#cart.lines.![sku]")
        void pay(KeysTest.Cart cart) {}
    }

    static class ListProperty {
        @DistributedLock(key = "#cart.lines")
        void pay(KeysTest.Cart cart) {}
    }

    static class Pay {
        @DistributedLock(name = "order", key = "#id")
        long pay(long id) {
            return CurrentLease.get().fencingToken();
        }
    }

    static class EarlyProcessor implements BeanPostProcessor, PriorityOrdered {
        EarlyProcessor(Pay pay) {}

        @Override
        public int getOrder() {
            return 0;
        }
    }
}
