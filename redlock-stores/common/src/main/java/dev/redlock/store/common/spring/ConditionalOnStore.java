package dev.redlock.store.common.spring;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches when {@code redlock.store} names this store, ignoring case and surrounding whitespace. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Conditional(ConditionalOnStore.OnStoreCondition.class)
public @interface ConditionalOnStore {
    String value();

    /** Compares the property with the value of the annotation. */
    final class OnStoreCondition implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            String store =
                    metadata.getAnnotations().get(ConditionalOnStore.class).getString("value");
            return context.getEnvironment()
                    .getProperty("redlock.store", "")
                    .strip()
                    .equalsIgnoreCase(store);
        }
    }
}
