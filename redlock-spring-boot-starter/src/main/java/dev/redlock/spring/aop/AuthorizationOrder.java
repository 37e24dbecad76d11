package dev.redlock.spring.aop;

import dev.redlock.spring.internal.metadata.TransactionMetadata;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiPredicate;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.MethodMatcher;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PostFilter;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authorization.method.AuthorizeReturnObject;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Reorders a proxy's advisors so that Spring Security authorizes a call before its lock is acquired, and the lock is
 * still acquired before its transaction begins. Only the methods that are both locked and secured are affected.
 */
final class AuthorizationOrder {
    private static final String SECURITY_PACKAGE = "org.springframework.security.";

    private AuthorizationOrder() {}

    static void apply(Advised proxy, PointcutAdvisor lock) {
        List<Advisor> advisors = List.of(proxy.getAdvisors());
        List<PointcutAdvisor> authorizers = advisors.stream()
                .filter(AuthorizationOrder::authorizesBeforeCall)
                .map(PointcutAdvisor.class::cast)
                .toList();
        if (authorizers.isEmpty()) {
            return;
        }
        BiPredicate<Method, Class<?>> affected = (method, type) -> matches(lock, method, type)
                && authorizers.stream().anyMatch(authorizer -> matches(authorizer, method, type));
        // The lock follows the last authorizer. Authorizers that follow the transaction advice are moved before it.
        Advisor lockSuccessor = advisors.stream()
                .filter(advisor -> advisor.equals(authorizers.getLast()) || beginsTransaction(advisor))
                .findFirst()
                .orElseThrow();

        List<Advisor> reordered = new ArrayList<>();
        Deque<PointcutAdvisor> remaining = new ArrayDeque<>(authorizers);
        for (Advisor advisor : advisors) {
            if (advisor.equals(lockSuccessor)) {
                remaining.forEach(authorizer -> reordered.add(copyAuthorizer(authorizer, affected)));
                remaining.clear();
                reordered.add(restrict(lock, affected, lock.getAdvice()));
                // The chain of a reactive method resumes on another thread, where aspects need the invocation too.
                reordered.add(restrict(lock, affected, ExposeInvocationInterceptor.INSTANCE));
            } else if (advisor.equals(remaining.peek())) {
                reordered.add(copyAuthorizer(remaining.pop(), affected));
            }
            reordered.add(
                    advisor.equals(lock) || authorizers.contains(advisor)
                            ? restrict((PointcutAdvisor) advisor, affected.negate(), advisor.getAdvice())
                            : advisor);
        }
        advisors.forEach(proxy::removeAdvisor);
        reordered.forEach(proxy::addAdvisor);
    }

    /** Checks of the result keep their position, so that a denial can still roll back an enclosing transaction. */
    private static boolean authorizesBeforeCall(Advisor advisor) {
        return advisor instanceof PointcutAdvisor
                && advisor.getClass().getName().startsWith(SECURITY_PACKAGE)
                && (AopUtils.canApply(advisor, CallCheckSample.class)
                        || !AopUtils.canApply(advisor, ResultCheckSample.class));
    }

    private static boolean beginsTransaction(Advisor advisor) {
        return TransactionMetadata.SPRING_TX_PRESENT && advisor.getAdvice() instanceof TransactionInterceptor;
    }

    private static boolean matches(PointcutAdvisor advisor, Method method, Class<?> type) {
        Pointcut pointcut = advisor.getPointcut();
        return pointcut.getClassFilter().matches(type)
                && pointcut.getMethodMatcher().matches(method, type);
    }

    private static Advisor copyAuthorizer(PointcutAdvisor authorizer, BiPredicate<Method, Class<?>> methods) {
        MethodInterceptor interceptor = (MethodInterceptor) authorizer.getAdvice();
        MethodInterceptor repeatable =
                call -> interceptor.invoke(new RepeatableInvocation((ProxyMethodInvocation) call));
        return restrict(authorizer, methods, repeatable);
    }

    private static Advisor restrict(PointcutAdvisor advisor, BiPredicate<Method, Class<?>> methods, Advice advice) {
        MethodMatcher matcher = new StaticMethodMatcherPointcut() {
            @Override
            public boolean matches(Method method, Class<?> type) {
                return methods.test(method, type);
            }
        };
        return new DefaultPointcutAdvisor(new ComposablePointcut(advisor.getPointcut()).intersection(matcher), advice);
    }

    /** Reactive method security proceeds once per subscription. On one invocation, the second would skip the lock. */
    private record RepeatableInvocation(ProxyMethodInvocation call) implements MethodInvocation {
        @Override
        public @Nullable Object proceed() throws Throwable {
            return call.invocableClone().proceed();
        }

        @Override
        public Method getMethod() {
            return call.getMethod();
        }

        @Override
        public @Nullable Object[] getArguments() {
            return call.getArguments();
        }

        @Override
        public @Nullable Object getThis() {
            return call.getThis();
        }

        @Override
        public AccessibleObject getStaticPart() {
            return call.getStaticPart();
        }
    }

    /** Spring Security's advisors share their classes, so they are told apart by what their pointcuts match. */
    interface CallCheckSample {
        @PreAuthorize("true")
        @SuppressWarnings("unused")
        Object call();
    }

    interface ResultCheckSample {
        @PostAuthorize("true")
        @PostFilter("true")
        @AuthorizeReturnObject
        @SuppressWarnings("unused")
        Object call();
    }
}
