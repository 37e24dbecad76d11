package dev.redlock.spring.aop;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.annotation.Secured;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.method.configuration.EnableReactiveMethodSecurity;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** Spring Security authorizes a call before its lock is acquired. */
class MethodSecurityTest {
    private static final TestingAuthenticationToken ADMIN = new TestingAuthenticationToken("admin", "", "ROLE_ADMIN");
    private static final TestingAuthenticationToken GUEST = new TestingAuthenticationToken("guest", "", "ROLE_GUEST");

    private final List<String> transactionEvents = new ArrayList<>();
    private final TestApp app = new TestApp().properties("redlock.wait-time=0s");

    @AfterEach
    void stop() {
        SecurityContextHolder.clearContext();
        app.close();
    }

    @ParameterizedTest
    @ValueSource(classes = {TransactionsInside.class, TransactionsOutside.class})
    void aDeniedCallAcquiresNoLockAndTheLockStillPrecedesTheTransaction(Class<?> transactions) {
        Reports reports = start(transactions);

        assertThatThrownBy(reports::publish).isInstanceOf(AuthenticationException.class);
        SecurityContextHolder.getContext().setAuthentication(GUEST);
        assertThatThrownBy(reports::publish).isInstanceOf(AccessDeniedException.class);
        assertThatThrownBy(reports::publishSecured).isInstanceOf(AccessDeniedException.class);
        assertThatThrownBy(() -> reports.publishAsync().join()).isInstanceOf(AccessDeniedException.class);
        assertThat(app.isFree("report")).isTrue();

        SecurityContextHolder.getContext().setAuthentication(ADMIN);
        reports.publish();
        assertThat(transactionEvents).containsExactly("begin [report]", "commit [report]");
        assertThat(app.isFree("report")).isFalse();
    }

    @Test
    void aMethodThatReturnsAFutureSeesTheCallersAuthentication() {
        Reports reports = start(TransactionsInside.class);
        SecurityContextHolder.getContext().setAuthentication(ADMIN);
        assertThat(reports.publishAsync()).succeedsWithin(TIMEOUT).isEqualTo("admin");
    }

    @Test
    void otherMethodsAndChecksOfTheResultKeepTheirOrder() {
        Reports reports = start(TransactionsOutside.class);
        SecurityContextHolder.getContext().setAuthentication(GUEST);

        assertThatThrownBy(reports::publishUnlocked).isInstanceOf(AccessDeniedException.class);
        assertThatThrownBy(reports::readOwner).isInstanceOf(AccessDeniedException.class);
        reports.publishUnsecured();

        assertThat(transactionEvents)
                .containsExactly(
                        "begin []",
                        "rollback []",
                        "begin [owner]",
                        "rollback [owner]",
                        "begin [public]",
                        "commit [public]");
    }

    @Test
    void eachSubscriptionIsAuthorizedAndThenLocked() {
        app.start(ReactiveReports.class, ReactiveSecurity.class);
        Mono<List<String>> call = app.getBean(ReactiveReports.class).run(app::getHeldKeys);

        try (Lease _ = app.holdAsOther("report")) {
            assertThatThrownBy(call.contextWrite(ReactiveSecurityContextHolder.withAuthentication(GUEST))::block)
                    .isInstanceOf(AccessDeniedException.class);
        }
        assertThat(call.repeat(2)
                        .contextWrite(ReactiveSecurityContextHolder.withAuthentication(ADMIN))
                        .collectList()
                        .block())
                .hasSize(3)
                .containsOnly(List.of("report"));
    }

    private Reports start(Class<?> transactions) {
        var manager = new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        manager.addListener(new TransactionExecutionListener() {
            @Override
            public void beforeBegin(TransactionExecution transaction) {
                transactionEvents.add("begin " + app.getHeldKeys());
            }

            @Override
            public void beforeCommit(TransactionExecution transaction) {
                transactionEvents.add("commit " + app.getHeldKeys());
            }

            @Override
            public void beforeRollback(TransactionExecution transaction) {
                transactionEvents.add("rollback " + app.getHeldKeys());
            }
        });
        return app.with(context -> context.registerBean(DataSourceTransactionManager.class, () -> manager))
                .start(transactions, Reports.class)
                .getBean(Reports.class);
    }

    @EnableMethodSecurity(securedEnabled = true)
    @EnableTransactionManagement
    static class TransactionsInside {}

    /** The order that Spring Security recommends, so that {@code @PostAuthorize} rolls back. */
    @EnableMethodSecurity(securedEnabled = true)
    @EnableTransactionManagement(order = 0)
    static class TransactionsOutside {}

    @EnableReactiveMethodSecurity
    static class ReactiveSecurity {}

    @Transactional
    public static class Reports {
        @PreAuthorize("hasRole('ADMIN')")
        @DistributedLock(name = "report", holdAtLeast = "1h")
        public void publish() {}

        @Secured("ROLE_ADMIN")
        @DistributedLock(name = "report", holdAtLeast = "1h")
        public void publishSecured() {}

        @PreAuthorize("hasRole('ADMIN')")
        @DistributedLock(name = "report", holdAtLeast = "1h")
        public CompletableFuture<String> publishAsync() {
            return CompletableFuture.completedFuture(
                    SecurityContextHolder.getContext().getAuthentication().getName());
        }

        @PreAuthorize("hasRole('ADMIN')")
        public void publishUnlocked() {}

        @DistributedLock(name = "public")
        public void publishUnsecured() {}

        @PreAuthorize("isAuthenticated()")
        @PostAuthorize("returnObject == authentication.name")
        @DistributedLock(name = "owner")
        public String readOwner() {
            return "admin";
        }
    }

    public static class ReactiveReports {
        @PreAuthorize("hasRole('ADMIN')")
        @DistributedLock(name = "report")
        public <T> Mono<T> run(Supplier<T> work) {
            return Mono.fromSupplier(work);
        }
    }
}
