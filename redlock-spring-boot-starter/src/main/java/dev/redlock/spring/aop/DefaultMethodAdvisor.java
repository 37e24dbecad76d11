package dev.redlock.spring.aop;

import dev.redlock.spring.internal.metadata.LockAnnotations;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;

/**
 * Runs the JDK's default methods, such as {@code Function.andThen}, with the proxy as {@code this}. On the target, they
 * would call its locked methods without the lock, and the application cannot change their code.
 */
@SuppressWarnings("serial")
final class DefaultMethodAdvisor extends StaticMethodMatcherPointcutAdvisor {

    DefaultMethodAdvisor() {
        super((MethodInterceptor) DefaultMethodAdvisor::invokeOnProxy);
    }

    @Override
    public boolean matches(Method method, Class<?> type) {
        Method implementation = LockAnnotations.findImplementation(method, type);
        return LockAnnotations.isJdkDefaultMethod(implementation)
                && LockAnnotations.findExposedMethod(implementation.getDeclaringClass(), type)
                        .isPresent();
    }

    private static @Nullable Object invokeOnProxy(MethodInvocation invocation) throws Throwable {
        Object proxy = ((ProxyMethodInvocation) invocation).getProxy();
        Method method = invocation.getMethod();
        Class<?> proxyClass = proxy.getClass();
        if (Proxy.isProxyClass(proxyClass)) {
            return InvocationHandler.invokeDefault(proxy, method, invocation.getArguments());
        }
        return MethodHandles.privateLookupIn(proxyClass, MethodHandles.lookup())
                .findSpecial(
                        proxyClass.getSuperclass(),
                        method.getName(),
                        MethodType.methodType(method.getReturnType(), method.getParameterTypes()),
                        proxyClass)
                .bindTo(proxy)
                .invokeWithArguments(invocation.getArguments());
    }
}
