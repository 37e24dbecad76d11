package dev.redlock.spring.internal.validation;

import dev.redlock.spring.internal.metadata.LockAnnotations;
import dev.redlock.spring.internal.metadata.LockAttributeSource;
import dev.redlock.spring.internal.metadata.LockMisuseException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** Rejects the locked methods of one class that could run without passing through the bean's proxy. */
public record ProxyValidator(Class<?> type, LockAttributeSource attributes) {

    /** Validates the modifiers of the locked methods that are not woven, and every use of {@code this}. */
    public void validateClass(List<Method> proxiedMethods) {
        // The methods of a JDK proxy are final, but it is proxied through its interfaces.
        if (!Proxy.isProxyClass(type)) {
            proxiedMethods.forEach(this::validateModifiers);
        }
        SelfInvocationScanner.findBypasses(new BeanType(type)).forEach(this::validateBypass);
    }

    /** Rejects a method that a proxy of these interfaces does not have, so that only the target can be called. */
    public void validateInterfaces(List<Method> proxiedMethods, Class<?>[] interfaces) {
        Set<Method> reachable = Stream.of(interfaces)
                .flatMap(contract -> Stream.of(contract.getMethods()))
                .map(method -> LockAnnotations.findImplementation(method, type))
                .collect(Collectors.toSet());
        for (Method method : proxiedMethods) {
            if (!reachable.contains(method) && !LockAnnotations.isLockedByClass(method, type)) {
                throw new LockMisuseException(
                        method,
                        "the bean has an interface proxy, and none of its interfaces declares this method, so every"
                                + " call to it would run unlocked.",
                        "Declare it in an interface, or use class proxies: spring.aop.proxy-target-class=true.");
            }
        }
    }

    private void validateModifiers(Method method) {
        int modifiers = method.getModifiers();
        int forbidden = modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (forbidden != 0) {
            throw new LockMisuseException(
                    method,
                    "a proxy cannot intercept a " + Modifier.toString(forbidden) + " method, so it would run unlocked.",
                    "Make it a public method that is neither static nor final, and call it from another bean.");
        }
        if ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0
                && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
            throw new LockMisuseException(
                    method,
                    "it is package-private and " + type.getName() + " is in another package, so it would run unlocked.",
                    "Make it public or protected.");
        }
        if (Modifier.isFinal(type.getModifiers()) && ClassUtils.getAllInterfacesForClass(type).length == 0) {
            throw new LockMisuseException(
                    method, "its class is final, so it cannot have a proxy.", "Remove final; in Kotlin, make it open.");
        }
    }

    private void validateBypass(ProxyBypass bypass) {
        switch (bypass) {
            case ProxyBypass.SelfInvocation call when isCoveredByCaller(call) -> {}
            case ProxyBypass.SelfInvocation call ->
                throw new LockMisuseException(
                        call.callee(),
                        "it is called on 'this' from " + call.location()
                                + ". That call bypasses the proxy, and would run without this lock.",
                        "Move one of the two methods to another bean, call it through the bean's own injected proxy,"
                                + " or lock the caller and move the shared code to a method without the annotation.");
            case ProxyBypass.Escape escape ->
                throw new LockMisuseException(
                        escape.callee(),
                        escape.location() + " passes 'this' to " + escape.destination()
                                + ". Calls through that reference bypass the proxy, and would run without this lock.",
                        "Pass the bean's own injected proxy instead, or move that code to another bean.");
        }
    }

    private boolean isCoveredByCaller(ProxyBypass.SelfInvocation call) {
        Method caller = call.caller();
        if (caller == null || !LockAnnotations.isLocked(caller, type)) {
            return false;
        }
        List<Integer> origins = call.argumentOrigins();
        return (call.forwarded() && caller.equals(call.callee()))
                || attributes
                        .getAttribute(caller, type)
                        .covers(
                                attributes.getAttribute(call.callee(), type),
                                index -> index < origins.size() ? origins.get(index) : OriginInterpreter.UNKNOWN);
    }
}
