package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockLostException;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionTemplate;

class JdbcTransactionsTest extends TransactionContract {

    @Override
    void register(AnnotationConfigApplicationContext context) {
        context.registerBean(
                DataSourceTransactionManager.class, () -> new DataSourceTransactionManager(POSTGRESQL.getDataSource()));
        context.registerBean(
                Stock.class,
                () -> () -> POSTGRESQL.getJdbc().update("update stock set units = ?", POSTGRESQL.readUnits() - 1));
    }

    @Test
    void aCallersTransactionIsGuardedEvenIfItsManagerIsNoBean() {
        var transaction = new TransactionTemplate(new DataSourceTransactionManager(POSTGRESQL.getDataSource()));
        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                    shop.sell(() -> {});
                    app.loseLease("stock");
                }))
                .isInstanceOf(LockLostException.class);
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Test
    void aCommitUnderWayIsNotInterrupted() {
        DataSourceTransactionManager manager = app.getBean(DataSourceTransactionManager.class);
        TransactionExecutionListener afterTheLastCheck = new TransactionExecutionListener() {
            @Override
            public void beforeCommit(TransactionExecution transaction) {
                app.loseLease("stock");
                // Runs the loss callback to its end, instead of waiting for the thread that also runs it.
                runInThread(Executors.callable((Runnable) InvocationStack.findInnermost().interrupter::deliverLoss))
                        .result();
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
            }
        };
        manager.addListener(afterTheLastCheck);
        try {
            boolean interruptedAfterwards = shop.runWithoutTransaction(() -> {
                new TransactionTemplate(manager)
                        .executeWithoutResult(status -> app.getBean(Stock.class).decrement());
                return Thread.currentThread().isInterrupted();
            });
            assertThat(interruptedAfterwards).isTrue();
        } finally {
            manager.getTransactionExecutionListeners().remove(afterTheLastCheck);
        }
        assertThat(POSTGRESQL.readUnits()).isEqualTo(99);
    }
}
