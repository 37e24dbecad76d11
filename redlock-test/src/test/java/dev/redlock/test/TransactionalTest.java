package dev.redlock.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.DistributedLock;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

/** A test's own transaction, as in {@code @DataJpaTest}, keeps each lock until the test is over. */
@SpringBootTest
@AutoConfigureTestLocks
@Transactional
class TransactionalTest {

    @RepeatedTest(2)
    void holdAtLeastDoesNotReachTheNextTest(@Autowired Job job, @Autowired TestLocks locks) {
        assertThat(locks.isHeld("nightly")).isFalse();
        job.run();
        assertThat(locks.isHeld("nightly")).isTrue();
    }

    @Configuration(proxyBeanMethods = false)
    @Import({Job.class, EmptyTransactions.class})
    static class Slice {}

    static class Job {
        @DistributedLock(name = "nightly", holdAtLeast = "1m")
        void run() {}
    }

    @SuppressWarnings("serial")
    static class EmptyTransactions extends AbstractPlatformTransactionManager {
        @Override
        protected Object doGetTransaction() {
            return new Object();
        }

        @Override
        protected void doBegin(Object transaction, TransactionDefinition definition) {}

        @Override
        protected void doCommit(DefaultTransactionStatus status) {}

        @Override
        protected void doRollback(DefaultTransactionStatus status) {}
    }
}
