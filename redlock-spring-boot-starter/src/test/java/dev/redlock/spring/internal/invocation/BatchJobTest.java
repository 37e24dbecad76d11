package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockLostException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.batch.core.BatchStatus;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.launch.support.TaskExecutorJobLauncher;
import org.springframework.batch.core.repository.support.JobRepositoryFactoryBean;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.beans.BeanUtils;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** {@code guardTransactions = false}. The source compiles against Spring Batch 5 and 6, which moved many types. */
@SuppressWarnings({"deprecation", "removal"})
class BatchJobTest {
    private static final DataSourceTransactionManager TRANSACTION_MANAGER =
            new DataSourceTransactionManager(POSTGRESQL.getDataSource());
    private static TestApp app;
    private static Importer importer;

    @BeforeAll
    static void start() {
        new ResourceDatabasePopulator(new ClassPathResource("org/springframework/batch/core/schema-postgresql.sql"))
                .execute(POSTGRESQL.getDataSource());
        app = new TestApp()
                .with(context -> context.registerBean(DataSourceTransactionManager.class, () -> TRANSACTION_MANAGER))
                .start(Importer.class);
        importer = app.getBean(Importer.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aJobThatLosesItsLeaseIsRecordedAsFailedAndRestarts() throws Exception {
        JobRepositoryFactoryBean repositoryFactory = new JobRepositoryFactoryBean();
        repositoryFactory.setDataSource(POSTGRESQL.getDataSource());
        repositoryFactory.setTransactionManager(TRANSACTION_MANAGER);
        repositoryFactory.afterPropertiesSet();
        var repository = repositoryFactory.getObject();
        AtomicInteger attemptCount = new AtomicInteger();
        var step = new StepBuilder("import", repository)
                .tasklet(
                        (_, _) -> {
                            if (attemptCount.incrementAndGet() == 1) {
                                app.loseLease("import");
                                TestApp.awaitInterrupt();
                            }
                            CurrentLease.get().ensureValid();
                            return null;
                        },
                        TRANSACTION_MANAGER)
                .build();
        var job = new JobBuilder("import", repository).start(step).build();
        TaskExecutorJobLauncher launcher = new TaskExecutorJobLauncher();
        launcher.setJobRepository(repository);
        launcher.afterPropertiesSet();

        assertThatThrownBy(() -> importer.run(() -> launcher.run(job, instantiate())))
                .isInstanceOf(LockLostException.class);
        importer.run(() -> launcher.run(job, instantiate()));

        assertThat(POSTGRESQL
                        .getJdbc()
                        .queryForList(
                                "select status from batch_job_execution order by job_execution_id", BatchStatus.class))
                .containsExactly(BatchStatus.FAILED, BatchStatus.COMPLETED);
    }

    @Test
    void theMethodsOwnTransactionIsStillGuardedWhileAnAuditTransactionCommits() {
        POSTGRESQL.reset(100);
        TransactionTemplate audit = new TransactionTemplate(TRANSACTION_MANAGER);
        audit.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

        assertThatThrownBy(() -> importer.runInTransaction(() -> {
                    POSTGRESQL.getJdbc().update("update stock set units = 0");
                    app.loseLease("import");
                    return audit.execute(_ -> POSTGRESQL.getJdbc().update("insert into stock values (2, 1, 0)"));
                }))
                .isInstanceOf(LockLostException.class);

        assertThat(POSTGRESQL.getJdbc().queryForList("select units from stock order by id", Integer.class))
                .containsExactly(100, 1);
    }

    /** Creates an instance of the inferred type. */
    @SafeVarargs
    @SuppressWarnings({"unchecked", "varargs"})
    private static <T> T instantiate(T... empty) {
        return (T) BeanUtils.instantiateClass(empty.getClass().getComponentType());
    }

    @EnableTransactionManagement
    static class Importer {
        @DistributedLock(name = "import", guardTransactions = false)
        void run(Callable<?> body) throws Exception {
            body.call();
        }

        @Transactional
        @DistributedLock(name = "import", guardTransactions = false, interruptOnLoss = false)
        void runInTransaction(Callable<?> body) throws Exception {
            body.call();
        }
    }
}
