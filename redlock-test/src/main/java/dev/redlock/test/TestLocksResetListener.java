package dev.redlock.test;

import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/** Keeps one test's faults from reaching the next, which may share its context. */
final class TestLocksResetListener implements TestExecutionListener, Ordered {

    /** Outside the test's transaction, whose listener has 4000. Its locks are only released when it ends. */
    @Override
    public int getOrder() {
        return 3900;
    }

    @Override
    public void afterTestMethod(TestContext test) {
        if (test.hasApplicationContext()) {
            test.getApplicationContext().getBeanProvider(TestLocks.class).ifAvailable(TestLocks::reset);
        }
    }
}
