package dev.redlock.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spi.Capability;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** On a store without these capabilities, the case passes only if the store refuses it. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@ExtendWith(RequiresCapability.CapabilityInterceptor.class)
@interface RequiresCapability {
    Capability[] value();

    /** Expects an {@link UnsupportedOperationException} if a capability is missing. */
    final class CapabilityInterceptor implements InvocationInterceptor {
        @Override
        public void interceptTestMethod(
                Invocation<@Nullable Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            StoreUnderTest store = ((ContractSupport) context.getRequiredTestInstance()).store();
            if (store.getCapabilities()
                    .containsAll(List.of(call.getExecutable()
                            .getAnnotation(RequiresCapability.class)
                            .value()))) {
                test.proceed();
            } else {
                assertThatThrownBy(test::proceed).isInstanceOf(UnsupportedOperationException.class);
            }
        }
    }
}
