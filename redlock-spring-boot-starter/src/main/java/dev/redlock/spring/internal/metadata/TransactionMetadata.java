package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.util.ClassUtils;

/**
 * What a method's {@code @Transactional} says.
 *
 * @param mayWrite whether it allows a read-write transaction
 */
public record TransactionMetadata(boolean suspendsCallerTransaction, boolean mayWrite) {
    /** Whether the optional spring-tx is on the class path. */
    public static final boolean SPRING_TX_PRESENT = ClassUtils.isPresent(
            "org.springframework.transaction.TransactionExecutionListener", TransactionMetadata.class.getClassLoader());

    private static final TransactionMetadata NONE = new TransactionMetadata(false, true);

    static TransactionMetadata of(Method method, Class<?> type) {
        return SPRING_TX_PRESENT ? Reader.read(method, type) : NONE;
    }

    /** A class of its own, so that it is only loaded with spring-tx. */
    private static final class Reader {
        static TransactionMetadata read(Method method, Class<?> type) {
            TransactionDefinition declared =
                    new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
            if (declared == null) {
                return NONE;
            }
            int propagation = declared.getPropagationBehavior();
            boolean nonTransactional = propagation == TransactionDefinition.PROPAGATION_NOT_SUPPORTED
                    || propagation == TransactionDefinition.PROPAGATION_NEVER;
            return new TransactionMetadata(
                    nonTransactional || propagation == TransactionDefinition.PROPAGATION_REQUIRES_NEW,
                    !nonTransactional && !declared.isReadOnly());
        }
    }
}
