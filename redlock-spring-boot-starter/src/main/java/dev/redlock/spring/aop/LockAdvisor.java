package dev.redlock.spring.aop;

import dev.redlock.spring.internal.invocation.LockAdvice;
import dev.redlock.spring.internal.invocation.LockOperation;
import dev.redlock.spring.internal.invocation.LockedInvocation;
import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.metadata.ResultKind;
import java.lang.reflect.Method;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.PriorityOrdered;

/**
 * Applies the advice through proxies. As {@link PriorityOrdered}, it is outside transaction advice of any order. {@link
 * AuthorizationOrder} moves it inside method security.
 */
@SuppressWarnings("serial")
final class LockAdvisor extends DefaultPointcutAdvisor implements PriorityOrdered {
    private static final String INVOCATION_ATTRIBUTE = LockedInvocation.class.getName();

    private final LockAdvice advice;
    private final Advisor innerAdvisor;

    LockAdvisor(LockAdvice advice) {
        this.advice = advice;
        setOrder(0);
        setPointcut(new LockedMethodPointcut(true));
        setAdvice((MethodInterceptor) this::invokeOuter);
        innerAdvisor =
                new DefaultPointcutAdvisor(new LockedMethodPointcut(false), (MethodInterceptor) this::invokeInner);
    }

    /** Adds the inner part to a proxy that has the outer. No order value could put it inside the transaction advice. */
    void complete(Object bean) {
        if (bean instanceof Advised proxy && proxy.indexOf(this) >= 0 && !isComplete(proxy)) {
            AuthorizationOrder.apply(proxy, this);
            proxy.addAdvisor(innerAdvisor);
        }
    }

    boolean isComplete(Advised proxy) {
        return proxy.indexOf(innerAdvisor) >= 0;
    }

    private @Nullable Object invokeOuter(MethodInvocation call) throws Throwable {
        LockOperation operation = getOperation(call);
        ProxyMethodInvocation proxyCall = (ProxyMethodInvocation) call;
        return advice.invokeOuter(operation, call.getArguments(), () -> {
            if (operation.attribute.result.isReactive()) {
                // Each subscription proceeds with a clone. Clones share attributes, so Reactor's context is used.
                return proxyCall.invocableClone().proceed();
            }
            // Other advice may continue on another thread, where the inner part finds the invocation here.
            proxyCall.setUserAttribute(INVOCATION_ATTRIBUTE, LockAdvice.findCurrentInvocation(operation));
            return call.proceed();
        });
    }

    private @Nullable Object invokeInner(MethodInvocation call) throws Throwable {
        LockOperation operation = getOperation(call);
        LockedInvocation invocation =
                ((ProxyMethodInvocation) call).getUserAttribute(INVOCATION_ATTRIBUTE) instanceof LockedInvocation passed
                        ? passed
                        : LockAdvice.findCurrentInvocation(operation);
        return advice.invokeInner(operation, invocation, call.getArguments(), call::proceed);
    }

    private LockOperation getOperation(MethodInvocation call) {
        return advice.getOperation(
                call.getMethod(), Objects.requireNonNull(call.getThis()).getClass());
    }

    private static final class LockedMethodPointcut extends StaticMethodMatcherPointcut {
        private final boolean outer;

        LockedMethodPointcut(boolean outer) {
            this.outer = outer;
            setClassFilter(type -> !LockAnnotations.findLockedMethods(type).isEmpty());
        }

        @Override
        public boolean matches(Method method, Class<?> type) {
            Method implementation = LockAnnotations.findImplementation(method, type);
            if (!LockAnnotations.isLocked(implementation, type)) {
                return false;
            }
            // A woven method locks itself. Its proxy locks first only to be outside a proxy's transaction.
            return !LockAnnotations.isWoven(implementation)
                    || (outer && !ResultKind.of(implementation).isReactive());
        }
    }
}
